// Every function of the header, on good input and on bad. Valid as C99 and as C++.

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <linsat.h>

static const char mlir[] =
    "func.func @pick(%x: tensor<?x2xf32>, %at: index) -> (f32, tensor<?x2xf32>) {\n"
    "  %y = tensor.extract %x[%at, %at] : tensor<?x2xf32>\n"
    "  return %y, %x : f32, tensor<?x2xf32>\n"
    "}\n"
    "func.func @size(%x: f32) -> f32 { %y = math.absf %x : f32 return %y : f32 }\n";

static void expect(int line, linsat_error *error, uint32_t kind, const char *cause) {
  if (linsat_error_kind(error) != kind || !strstr(linsat_error_text(error), cause)) {
    fprintf(stderr, "line %d: %u: %s\n", line, linsat_error_kind(error), linsat_error_text(error));
    exit(1);
  }
  linsat_error_free(error);
}

#define OK(call) expect(__LINE__, call, 0, "")
#define FAILS(kind, cause, call) expect(__LINE__, call, LINSAT_ERROR_##kind, cause)

static void reading(void) {
  linsat_program *program = NULL;
  const char *wrong = "func.func @f() {\n  return %x : f32\n}";
  linsat_error *error = linsat_program_parse("f.mlir", wrong, strlen(wrong), &program);
  assert(linsat_error_line(error) == 2 && linsat_error_column(error) > 1);
  assert(strstr(linsat_error_message(error), "%x") && !strstr(linsat_error_message(error), "f.mlir"));
  FAILS(INVALID, "f.mlir:2:", error);
  FAILS(INVALID, "`mlir` is a null pointer", linsat_program_parse("f", NULL, 1, &program));
  FAILS(INVALID, "`name` is not UTF-8", linsat_program_parse("\xff", "", 0, &program));
  FAILS(INVALID, "f:1:", linsat_program_parse("f", "\xff\xc0 ?", 4, &program));
  FAILS(INVALID, "`program` is a null pointer", linsat_program_parse("f", "", 0, NULL));
  FAILS(IO, "missing.mlir", linsat_program_open("missing.mlir", &program));
  assert(!program);
}

static void optimizing(const linsat_program *program) {
  linsat_options *options = linsat_options_new();
  FAILS(INVALID, "floating-point mode", linsat_options_set_fp(options, 3));
  FAILS(INVALID, "`options` is a null pointer", linsat_options_set_fp(NULL, LINSAT_FP_FAST));
  FAILS(INVALID, "threads", linsat_options_set_threads(options, 0));
  FAILS(INVALID, "threads", linsat_options_set_threads(options, (size_t)-1));
  FAILS(INVALID, "my.rules:1:", linsat_options_add_rules(options, "my.rules", "(rule"));
  FAILS(INVALID, "nonesuch", linsat_options_set_cost_model(options, "nonesuch"));
  FAILS(IO, "missing.cost", linsat_options_set_cost_file(options, "missing.cost"));
  FAILS(INVALID, "listener", linsat_options_set_progress(options, NULL, NULL));
  OK(linsat_options_set_cost_file(options, "linsat/examples/roofline.cost"));
  OK(linsat_options_set_cost_model(options, "flops"));
  OK(linsat_options_add_rules(options, "my.rules", "(rule no-abs :fp fast (absf ?x) ?x)"));
  for (uint32_t mode = LINSAT_FP_STRICT; mode <= LINSAT_FP_FAST; mode++) {
    char *text, *report;
    OK(linsat_options_set_fp(options, mode));
    OK(linsat_optimize(program, options, &text, &report));
    assert(strstr(text, "@size") && !strstr(text, "absf") == (mode == LINSAT_FP_FAST));
    assert(strstr(report, "\"cost_model\":\"flops\"") && strstr(report, "\"format\":1"));
    linsat_string_free(text);
    linsat_string_free(report);
  }
  linsat_options_free(options);
}

static void give_up(void *cancel, const char *text) {
  assert(*text);
  linsat_cancel_request((linsat_cancel *)cancel);
}

static void cancelling(void) {
  linsat_program *program;
  linsat_function *function;
  linsat_options *options = linsat_options_new();
  linsat_cancel *cancel = linsat_cancel_new();
  OK(linsat_program_open("linsat/examples/linear_attention.mlir", &program));
  OK(linsat_options_set_cancel(options, cancel));
  OK(linsat_options_set_progress(options, give_up, cancel));
  FAILS(CANCELLED, "", linsat_compile(program, options, &function));
  linsat_cancel_free(cancel);
  linsat_options_free(options);
  linsat_program_free(program);
}

static void calling(const linsat_program *program) {
  linsat_options *options = linsat_options_new();
  linsat_function *pick, *second;
  FAILS(INVALID, "pick", linsat_compile(program, NULL, &pick));
  OK(linsat_options_set_entry(options, "pick"));
  OK(linsat_options_set_threads(options, 2));
  OK(linsat_options_set_cache(options, "cache"));
  OK(linsat_compile(program, options, &pick));
  assert(!strcmp(linsat_function_name(pick), "pick") && strstr(linsat_function_report(pick), "enodes"));
  assert(linsat_function_argument_count(pick) == 2 && linsat_function_result_count(pick) == 2);
  linsat_tensor found;
  OK(linsat_function_argument(pick, 1, &found));
  assert(found.kind == LINSAT_INDEX && found.bits == 64 && found.rank == 0);
  OK(linsat_function_result(pick, 1, &found));
  assert(found.rank == 2 && found.shape[0] == LINSAT_DYNAMIC && found.shape[1] == 2 && !found.data);
  FAILS(INVALID, "position 2", linsat_function_argument(pick, 2, &found));

  float data[] = {1, 2, 3, 4};
  size_t shape[] = {2, 2};
  int64_t at = 2;
  linsat_tensor x = {LINSAT_FLOAT, 32, 2, shape, data}, index = {LINSAT_INDEX, 64, 0, NULL, &at};
  linsat_tensor arguments[] = {x, index};
  linsat_results *results;
  FAILS(RUNTIME, "pick.mlir:2:", linsat_call(pick, arguments, 2, &results));
  FAILS(INVALID, "takes 2", linsat_call(pick, arguments, 1, &results));
  FAILS(INVALID, "`arguments` is a null pointer", linsat_call(pick, NULL, 2, &results));
  arguments[0].kind = 77;
  FAILS(INVALID, "kind 77", linsat_call(pick, arguments, 2, &results));
  arguments[0].kind = LINSAT_INT;
  FAILS(INVALID, "argument 0", linsat_call(pick, arguments, 2, &results));
  arguments[0] = found;
  FAILS(INVALID, "too large", linsat_call(pick, arguments, 2, &results));
  arguments[0].shape = shape;
  FAILS(INVALID, "`data` is a null pointer", linsat_call(pick, arguments, 2, &results));

  arguments[0] = x;
  at = 0;
  OK(linsat_call(pick, arguments, 2, &results));
  linsat_function_free(pick);
  OK(linsat_results_get(results, 1, &found));
  assert(found.shape[0] == 2 && !memcmp(found.data, data, sizeof data));
  FAILS(INVALID, "position 2", linsat_results_get(results, 2, &found));
  linsat_results_free(results);

  linsat_program *bound;
  at = 1;
  OK(linsat_program_bind(program, options, 1, &index, &bound));
  OK(linsat_compile(bound, options, &second));
  OK(linsat_call(second, &x, 1, &results));
  OK(linsat_results_get(results, 0, &found));
  assert(*(const float *)found.data == 4);
  linsat_results_free(results);
  linsat_function_free(second);
  linsat_program_free(bound);
  linsat_options_free(options);
}

int main(void) {
  linsat_program *program;
  OK(linsat_program_parse("pick.mlir", mlir, strlen(mlir), &program));
  reading();
  optimizing(program);
  cancelling();
  calling(program);
  linsat_program_free(program);
  linsat_function_free(NULL);
  linsat_string_free(NULL);
  assert(!*linsat_function_name(NULL));
  puts(linsat_version());
  return 0;
}
