// What kernels share with the scheduler.
#pragma once

struct dim3 {
  unsigned x, y, z;
};

enum class Barrier { none, warp, block, end };

#pragma GCC visibility push(default)
extern "C" {
extern dim3 threadIdx, blockIdx, blockDim, gridDim;
extern unsigned char exchange[1024][16];  // a slot for each thread, for shuffles
void wait_at(Barrier barrier);
}
#pragma GCC visibility pop
