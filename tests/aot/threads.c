// Loads square.mlir, built for three threads, again and again. Calls it at once and after a fork.

#include <assert.h>
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "square.h"

static __typeof__(square_run) *run;

// A thread that has been joined may stay in the list for a moment.
static bool has_threads(int wanted) {
  for (int tries = 0; tries < 5000; tries++, usleep(1000)) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (struct dirent *task; (task = readdir(tasks));) count += task->d_name[0] != '.';
    closedir(tasks);
    if (count == wanted) return true;
  }
  return false;
}

static void *call(void *number) {
  float *x = malloc(2 * sizeof(float[SQUARE_ARG0_ELEMENTS])), *y = x + SQUARE_ARG0_ELEMENTS, corner;
  for (int turn = 0; turn < 10; turn++) {
    float value = (intptr_t)number + turn;
    for (int at = 0; at < SQUARE_ARG0_ELEMENTS; at++) x[at] = value;
    assert(run(x, y, &corner, 0) == LINSAT_RUN_OK);
    for (int at = 0; at < SQUARE_ARG0_ELEMENTS; at++) assert(y[at] == value * value * SQUARE_ARG0_SIZE0);
  }
  free(x);
  return 0;
}

int main(void) {
  for (int load = 0; load < 3; load++) {
    void *library = dlopen("./square.so", RTLD_NOW);
    run = dlsym(library, "square_run");
    pthread_t callers[8];
    for (intptr_t at = 0; at < 8; at++) pthread_create(&callers[at], 0, call, (void *)at);
    for (int at = 0; at < 8; at++) pthread_join(callers[at], 0);
    assert(has_threads(3));

    // Long enough for the workers to fall asleep, on some turns.
    usleep(load * 30000);
    call(0);
    if (!fork()) {
      call(0);
      exit(!has_threads(3));
    }
    int status;
    wait(&status);
    assert(status == 0);
    usleep(load * 30000);
    dlclose(library);
    assert(has_threads(1));
  }
}
