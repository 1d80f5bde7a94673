// The part of CUDA C++ that CuPy's kernels and arrayset's use.
#pragma once
#include <math.h>

#include "threads.h"

#define __device__
#define __host__
#define __global__
#define __forceinline__ inline
#define __shared__ static  // blocks run one after another
#define __align__(bytes) alignas(bytes)
#define __launch_bounds__(...)

template <class To, class From>
To same_bits(From value) { return __builtin_bit_cast(To, value); }

inline int __float_as_int(float x) { return same_bits<int>(x); }
inline unsigned __float_as_uint(float x) { return same_bits<unsigned>(x); }
inline float __int_as_float(int x) { return same_bits<float>(x); }
inline float __uint_as_float(unsigned x) { return same_bits<float>(x); }
inline long long __double_as_longlong(double x) { return same_bits<long long>(x); }
inline double __longlong_as_double(long long x) { return same_bits<double>(x); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}

template <class T>
T __ldg(const T* address) { return *address; }
inline void __threadfence() {}

inline void __syncthreads() { wait_at(Barrier::block); }
inline void __syncwarp(unsigned = ~0u) { wait_at(Barrier::warp); }

template <class T>
T __shfl_sync(unsigned, T value, int lane, int = 32) {
  __builtin_memcpy(exchange[threadIdx.x], &value, sizeof value);
  __syncwarp();
  __builtin_memcpy(&value, exchange[threadIdx.x / 32 * 32 + lane % 32], sizeof value);
  __syncwarp();
  return value;
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flip, int = 32) {
  return __shfl_sync(mask, value, threadIdx.x % 32 ^ flip);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int = 32) {
  unsigned lane = threadIdx.x % 32;
  return __shfl_sync(mask, value, lane < delta ? lane : lane - delta);
}

#define EXTREMES(T)                                \
  inline T min(T a, T b) { return a < b ? a : b; } \
  inline T max(T a, T b) { return a > b ? a : b; }
EXTREMES(int) EXTREMES(long) EXTREMES(long long)
EXTREMES(unsigned) EXTREMES(unsigned long) EXTREMES(unsigned long long)
#undef EXTREMES
inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }

// Threads never interleave, so a plain update is atomic. The overloads are CUDA's, and no more.
#define ATOMIC(name, T, update)        \
  inline T name(T* address, T value) { \
    T old = *address;                  \
    *address = update;                 \
    return old;                        \
  }
#define ORDERED_ATOMICS(T) ATOMIC(atomicMin, T, min(old, value)) ATOMIC(atomicMax, T, max(old, value))
#define ATOMICS(T)                                                             \
  ORDERED_ATOMICS(T)                                                           \
  ATOMIC(atomicAdd, T, old + value) ATOMIC(atomicExch, T, value)               \
  ATOMIC(atomicAnd, T, old & value) ATOMIC(atomicOr, T, old | value)           \
  inline T atomicCAS(T* address, T expected, T value) {                        \
    return *address == expected ? atomicExch(address, value) : *address;       \
  }
ATOMICS(int) ATOMICS(unsigned) ATOMICS(unsigned long long) ORDERED_ATOMICS(long long)
ATOMIC(atomicAdd, float, old + value) ATOMIC(atomicAdd, double, old + value)
#undef ATOMICS
#undef ORDERED_ATOMICS
#undef ATOMIC

// Without CUDA's header, CuPy defines `half` from these.
inline unsigned short __float2half_rn(float x) { return same_bits<unsigned short>((_Float16)x); }
inline float __half2float(unsigned short bits) { return same_bits<_Float16>(bits); }
#define __half_as_ushort(value) (__half_raw(value).x)
#define __ushort_as_half(bits) half(__half_raw{bits})
