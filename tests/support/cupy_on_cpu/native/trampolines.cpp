// C functions that call Python ones. Unlike the callbacks of ctypes, they let an exception through
// to CuPy, and they outlive the interpreter, whose shutdown frees the last arrays.
#include <string.h>

#include <array>
#include <utility>

// From Python's stable ABI, so that its headers need not be installed.
extern "C" {
struct PyObject;
extern PyObject _Py_NoneStruct;
int Py_IsInitialized();
void Py_IncRef(PyObject*);
void Py_DecRef(PyObject*);
long PyLong_AsLong(PyObject*);
PyObject* PyObject_CallFunction(PyObject*, const char*, ...);
int PyCapsule_SetPointer(PyObject*, void*);
}

namespace {

struct Target {
  PyObject* function;
  const char* format;
  bool returns_object;
};

constexpr int capacity = 64;
Target targets[capacity];
int used;

// On x86-64 every integer or pointer takes one slot, so one signature serves all.
template <int index>
long trampoline(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j,
                long k) {
  auto [function, format, returns_object] = targets[index];
  if (!Py_IsInitialized()) {
    Py_IncRef(&_Py_NoneStruct);
    return returns_object ? long(&_Py_NoneStruct) : 0;
  }
  PyObject* result = PyObject_CallFunction(function, format, a, b, c, d, e, f, g, h, i, j, k);
  if (returns_object || !result) return long(result);
  long number = PyLong_AsLong(result);
  Py_DecRef(result);
  return number;
}

template <int... index>
void* trampoline_at(int position, std::integer_sequence<int, index...>) {
  return std::array{(void*)trampoline<index>...}.at(position);
}

}  // namespace

extern "C" void redirect(PyObject* capsule, PyObject* function, const char* format,
                         bool returns_object) {
  PyCapsule_SetPointer(capsule, trampoline_at(used, std::make_integer_sequence<int, capacity>()));
  Py_IncRef(function);
  targets[used++] = {function, strdup(format), returns_object};
}
