// A recursion on the main thread, on a small one, and on the stack of a coroutine.

#include <assert.h>
#include <pthread.h>
#include <string.h>
#include <ucontext.h>

#include "deep.h"

enum { SMALL_STACK = 512 << 10 };

static double values[DEEP_ARG0_ELEMENTS];

static void shallow(void) { assert(deep_run(values, 10, 0) == LINSAT_RUN_OK); }

static void *deep(void *unused) {
  const char *message;
  assert(deep_run(values, 4000, &message) == LINSAT_RUN_FAILED_CHECK);
  assert(strstr(message, "too deeply for the stack"));
  shallow();
  return unused;
}

int main(void) {
  shallow();

  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, SMALL_STACK);
  assert(pthread_create(&thread, &attributes, deep, 0) == 0);
  pthread_join(thread, 0);

  // This stack lies far below the thread's, which says nothing about it.
  static char stack[SMALL_STACK];
  ucontext_t caller, coroutine;
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, shallow, 0);
  swapcontext(&caller, &coroutine);
}
