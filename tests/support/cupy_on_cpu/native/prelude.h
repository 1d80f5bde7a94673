// What precedes every kernel. It is compiled once.
#include <assert.h>
#include <stddef.h>
#include <stdlib.h>

#include <type_traits>
#include <utility>

#include "intrinsics.h"

#include <cupy/complex.cuh>
#include <cupy/carray.cuh>
#include <cupy/atomics.cuh>
#include <cupy/math_constants.h>
#include <cupy/float16.cuh>

// An indexer starts with the number of elements that its launch covers.
template <class T>
constexpr bool is_indexer = false;
template <int ndim, bool narrow>
constexpr bool is_indexer<CIndexer<ndim, narrow>> = true;

struct Signature {
  int count;
  struct { int size, is_indexer; } parameters[64];
};

template <class... Parameter>
constexpr Signature signature_of(void (*)(Parameter...)) {
  return {sizeof...(Parameter), {{sizeof(Parameter), is_indexer<Parameter>}...}};
}

template <class... Parameter, size_t... index>
void call_with(void (*kernel)(Parameter...), void** values, std::index_sequence<index...>) {
  kernel(*(Parameter*)values[index]...);
}

#define EXPORT_KERNEL(name)                                                                      \
  extern "C" [[gnu::visibility("default")]] constexpr Signature signature_##name =               \
      signature_of(name);                                                                        \
  extern "C" [[gnu::visibility("default")]] void run_##name(void** values) {                     \
    call_with(name, values, std::make_index_sequence<signature_##name.count>());                 \
  }
