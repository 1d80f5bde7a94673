// All that CuPy's complex numbers take from Thrust. The real header brings in much of CUDA's.
#define THRUST_NS_QUALIFIER ::thrust
#define THRUST_NAMESPACE_BEGIN namespace thrust {
#define THRUST_NAMESPACE_END }
