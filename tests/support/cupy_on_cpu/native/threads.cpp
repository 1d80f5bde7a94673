// Runs a grid on one CPU thread. A CUDA thread runs until it ends or reaches a barrier.
#include "threads.h"

#include <setjmp.h>
#include <ucontext.h>

dim3 threadIdx, blockIdx, blockDim, gridDim;
unsigned char exchange[1024][16];

namespace {

struct Fiber {
  jmp_buf resume;  // not swapcontext, which makes a system call
  bool started;
  Barrier barrier;
  char stack[32 << 10];
};

Fiber fibers[1024];
jmp_buf scheduler;
void (*kernel)(void**);
void** arguments;

void serve() {
  for (;;) {
    kernel(arguments);
    wait_at(Barrier::end);
  }
}

void resume(unsigned thread) {
  Fiber& fiber = fibers[threadIdx.x = thread];
  if (_setjmp(scheduler)) return;
  if (fiber.started) _longjmp(fiber.resume, 1);
  fiber.started = true;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {fiber.stack, 0, sizeof fiber.stack};
  makecontext(&context, serve, 0);
  setcontext(&context);
}

// Runs a warp up to the block's next barrier, and says whether a thread waits there.
bool advance_warp(unsigned first) {
  unsigned stop = first + 32 < blockDim.x ? first + 32 : blockDim.x;
  bool waiting = false;
  for (bool again = true; again;) {
    again = false;
    for (unsigned thread = first; thread < stop; thread++) {
      Barrier& barrier = fibers[thread].barrier;
      if (barrier > Barrier::warp) continue;
      resume(thread);
      again |= barrier == Barrier::warp;
      waiting |= barrier == Barrier::block;
    }
  }
  return waiting;
}

void run_block_with_barriers() {
  for (unsigned thread = 0; thread < blockDim.x; thread++) fibers[thread].barrier = Barrier::none;
  for (bool waiting = true; waiting;) {
    waiting = false;
    for (unsigned first = 0; first < blockDim.x; first += 32) waiting |= advance_warp(first);
    for (unsigned thread = 0; thread < blockDim.x; thread++)
      if (fibers[thread].barrier == Barrier::block) fibers[thread].barrier = Barrier::none;
  }
}

// The seed chooses where to start, and in which direction to go.
unsigned shuffled(unsigned step, unsigned count, unsigned seed) {
  unsigned position = (step + (seed >> 1)) % count;
  return seed & 1 ? count - 1 - position : position;
}

}  // namespace

extern "C" void wait_at(Barrier barrier) {
  Fiber& fiber = fibers[threadIdx.x];
  fiber.barrier = barrier;
  if (!_setjmp(fiber.resume)) _longjmp(scheduler, 1);
}

extern "C" void launch(void (*entry)(void**), void** values, unsigned blocks, unsigned threads,
                       bool has_barriers, unsigned seed) {
  kernel = entry, arguments = values;
  gridDim = {blocks, 1, 1}, blockDim = {threads, 1, 1};
  for (unsigned block = 0; block < blocks; block++) {
    blockIdx.x = shuffled(block, blocks, seed);
    if (has_barriers) {
      run_block_with_barriers();
      continue;
    }
    for (unsigned thread = 0; thread < threads; thread++) {
      threadIdx.x = shuffled(thread, threads, seed);
      kernel(arguments);
    }
  }
}
