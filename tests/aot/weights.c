// Watches the first call of a product with weights of 256 by 256, and forks in the middle of it.

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "weights.h"

enum { BYTES = sizeof(float[256][256]) };
static size_t huge, discarded;

static void call(void) {
  static float x[WEIGHTS_ARG0_ELEMENTS], y[WEIGHTS_RESULT0_ELEMENTS];
  for (int at = 0; at < WEIGHTS_ARG0_ELEMENTS; at++) x[at] = 1;
  assert(weights_run(x, y, 0) == LINSAT_RUN_OK);
  for (int at = 0; at < WEIGHTS_RESULT0_ELEMENTS; at++) assert(y[at] == 256 * (at % 256));
}

static void *call_in_a_child(void *unused) {
  if (!fork()) {
    alarm(60);
    call();
    _exit(0);
  }
  int status;
  wait(&status);
  assert(status == 0);
  return unused;
}

int __real_madvise(void *, size_t, int);

int __wrap_madvise(void *start, size_t bytes, int advice) {
  assert((size_t)start % getpagesize() == 0);
  static int calls;
  if (calls++ == 0) {
    pthread_t other;
    pthread_create(&other, 0, call_in_a_child, 0);
    pthread_join(other, 0);
  }
  *(advice == MADV_HUGEPAGE ? &huge : &discarded) += bytes;
  return __real_madvise(start, bytes, advice);
}

int main(void) {
  call();
  assert(huge >= BYTES);
  assert(discarded <= BYTES && discarded + getpagesize() >= BYTES);
  call();
}
