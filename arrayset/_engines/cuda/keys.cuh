// Keys of real numbers. Only integer arithmetic is used, since kernels flush float32 subnormals.
// Every value travels as its bits, sign-extended to 64.

typedef long long i64;
typedef unsigned long long u64;

// KIND is NumPy's letter: b, i, u or f.
template <char KIND, int BITS, int MANTISSA>
struct Number {
  static constexpr char kind = KIND;
  static constexpr int bits = BITS, mantissa = MANTISSA;
  static constexpr u64 all = ~0ull >> (64 - BITS);
  static constexpr i64 magnitude = (i64)(all >> 1), sign = ~magnitude;
  static constexpr i64 inf = magnitude >> MANTISSA << MANTISSA;
  static constexpr i64 nan = inf | (1ll << MANTISSA >> 1);
  static constexpr int bias = KIND == 'f' ? (int)(inf >> (MANTISSA + 1)) : 0;
};

// Whether T holds the value x of S, and if so its bits there. NaN counts as held by floats.
template <class S, class T>
__device__ bool convert(i64 x, i64& y) {
  y = S::kind == 'b' ? x != 0 : x;
  if (S::kind == T::kind && S::bits == T::bits && S::mantissa == T::mantissa) return true;

  // The value is digits * 2^exponent.
  const bool negative = S::kind != 'u' && y < 0;
  u64 digits = S::kind == 'u' ? y & S::all : negative ? 0 - (u64)y : y;
  int exponent = 0;
  if (S::kind == 'f') {
    const i64 size = x & S::magnitude;
    if (size >= S::inf) {
      y = size > S::inf ? +T::nan : negative ? T::inf | T::sign : +T::inf;
      return T::kind == 'f';
    }
    const i64 field = size >> S::mantissa ? size >> S::mantissa : 1;  // subnormals count as 1
    digits = size - ((field - 1) << S::mantissa);
    exponent = field - S::bias - S::mantissa;
  }
  y = 0;
  if (!digits) return true;
  const int zeros = __ffsll(digits) - 1;
  digits >>= zeros;
  exponent += zeros;
  const int top = exponent + 63 - __clzll(digits);

  if (T::kind == 'f') {
    const int scale = top > 1 - T::bias ? top : 1 - T::bias;
    const int shift = exponent - scale + T::mantissa;
    if (shift < 0 || top > T::bias) return false;
    y = ((i64)(scale + T::bias - 1) << T::mantissa) + (digits << shift);
    if (negative) y |= T::sign;
    return true;
  }
  if (exponent < 0 || top > 63) return false;
  digits <<= exponent;
  y = (i64)((negative ? 0 - digits : digits) << (64 - T::bits)) >> (64 - T::bits);
  if (T::kind == 'i') return digits <= (u64)T::magnitude + negative;
  return !negative && digits <= (T::kind == 'b' ? 1 : +T::all);
}

// Whether x can match anything, and its word.
template <class S, class T>
__device__ bool key(i64 x, bool in_order, bool merge_nans, bool strike_nans, i64& word) {
  const bool held = convert<S, T>(x, word);
  if (T::kind == 'u' && in_order) word ^= T::sign;
  if (T::kind != 'f') return held;
  const i64 size = word & T::magnitude;
  if (size > T::inf && merge_nans) word = T::nan;
  else if (word < 0 && (in_order || !size)) word = -size;
  return held && !(size > T::inf && strike_nans);
}

// The bits of the value whose ordered word this is.
template <class T>
__device__ i64 value(i64 word, bool negative_zero) {
  if (T::kind == 'u') return word ^ T::sign;
  if (T::kind != 'f') return word;
  if (word < 0 || (!word && negative_zero)) return -word | T::sign;
  return word > T::nan ? +T::nan : word;
}
