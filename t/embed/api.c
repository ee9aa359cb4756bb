// The C API's refusals, and the parts of it that the example leaves out.

#include <assert.h>
#include <corella.h>
#include <pthread.h>
#include <stdlib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define OK(call) assert((call) == CORELLA_OK)
#define SAYS(text) assert(strstr(corella_last_error(), text))

static CorellaVm vm;

static CorellaProgram compiled(const char *source) {
    CorellaProgram program;
    OK(corella_compile(vm, "test.pir", source, strlen(source), &program));
    return program;
}

static void *use_from_another_thread(void *unused) {
    CorellaVm own;
    OK(corella_new_vm(&own));
    assert(corella_flush(vm) == CORELLA_BAD_HANDLE);
    OK(corella_flush(own));
    return unused;
}

static void bad_handles_and_pointers(void) {
    CorellaVm other;
    CorellaValue text, reused, odd = {.kind = 99};
    int64_t number;
    OK(corella_new_vm(&other));
    OK(corella_string(other, "12", 2, &text));
    assert(corella_to_int(vm, text, &number) == CORELLA_BAD_HANDLE);
    assert(corella_flush(text.handle) == CORELLA_BAD_HANDLE);
    OK(corella_release(other));
    OK(corella_string(vm, "34", 2, &reused));
    assert(corella_release(text.handle) == CORELLA_BAD_HANDLE);
    assert(corella_release(other) == CORELLA_BAD_HANDLE);
    assert(corella_flush(0) == CORELLA_BAD_HANDLE);
    SAYS("live VM");
    assert(corella_new_vm(NULL) == CORELLA_BAD_ARGUMENT);
    assert(corella_global(vm, NULL, &text) == CORELLA_BAD_ARGUMENT);
    assert(corella_call(vm, reused, NULL, 1, NULL, 0) == CORELLA_BAD_ARGUMENT);
    assert(corella_string(vm, "\xff", 1, &text) == CORELLA_BAD_ARGUMENT);
    assert(corella_to_int(vm, odd, &number) == CORELLA_BAD_ARGUMENT);
    assert(corella_thaw(vm, "junk", 4, &text) == CORELLA_ERROR);

    pthread_t thread;
    assert(!pthread_create(&thread, NULL, use_from_another_thread, NULL));
    assert(!pthread_join(thread, NULL));
}

static bool append(void *text, const char *data, size_t length) {
    return strncat(text, data, length) != NULL;
}

static CorellaStatus first(CorellaVm from, void *context, const CorellaValue *args, size_t count,
                           CorellaValue *result) {
    assert(from == vm && context == NULL);
    if (count == 0) return corella_fail("nothing given");
    *result = args[0];
    return CORELLA_OK;
}

static void a_closed_pipe_does_not_end_the_host(void) {
    int ends[2];
    assert(!pipe(ends) && !close(ends[0]) && dup2(ends[1], STDOUT_FILENO) == STDOUT_FILENO);
    CorellaProgram endless = compiled(".sub main\npush_eh again\nagain:\nsay 1\ngoto again\n.end");
    assert(corella_run(vm, endless, NULL, 0) == CORELLA_ERROR);
    SAYS("Broken pipe");
}

static void failures_of_programs(void) {
    static char output[64];
    const char *words[] = {"test", "word"};
    CorellaProgram program;
    assert(corella_compile(vm, "bad.pir", "junk", 4, &program) == CORELLA_ERROR);
    SAYS("bad.pir");
    OK(corella_redirect(vm, 1, append, output));
    OK(corella_define_function(vm, "first", first, NULL));
    program = compiled(".sub main\n.param pmc words\n$S0 = words[1]\n$S0 = first($S0)\n"
                       "print $S0\nexit 7\n.end");
    assert(corella_run(vm, program, words, 2) == CORELLA_EXIT);
    assert(corella_last_exit_status() == 7 && !strcmp(output, "word"));
    assert(corella_run(vm, compiled(".sub main\nfirst()\n.end"), NULL, 0) == CORELLA_ERROR);
    SAYS("nothing given");
}

static CorellaStatus minus_one(CorellaVm from, void *context, const CorellaValue *args, size_t count,
                               CorellaValue *result) {
    (void)from, (void)context, (void)args, (void)count, (void)result;
    return (CorellaStatus)-1;
}

static void commands_can_be_denied(void) {
    assert(corella_allow(vm, 99, true) == CORELLA_BAD_ARGUMENT);
    OK(corella_allow(vm, CORELLA_COMMANDS, false));
    assert(corella_run(vm, compiled(".sub main\n$I0 = spawnw 'true'\n.end"), NULL, 0) == CORELLA_ERROR);
    SAYS("does not allow running commands");
    OK(corella_allow(vm, CORELLA_COMMANDS, true));
}

static void tasks_can_stay_on_this_thread(void) {
    // Another thread would set a global of its own.
    const char *source = ".sub main\n$P0 = get_global 'task'\nschedule $P0\n.end\n"
                         ".sub task\n$P0 = box 7\nset_global 'mark', $P0\n.end";
    CorellaValue mark;
    int64_t number;
    OK(corella_set_thread_count(vm, 0));
    OK(corella_run(vm, compiled(source), NULL, 0));
    OK(corella_global(vm, "mark", &mark));
    OK(corella_to_int(vm, mark, &number));
    assert(number == 7);
}

static void any_status_but_ok_is_a_failure(void) {
    OK(corella_define_function(vm, "odd", minus_one, NULL));
    assert(corella_run(vm, compiled(".sub main\nodd()\n.end"), NULL, 0) == CORELLA_ERROR);
    SAYS("A C function failed");
}

static void results_may_overwrite_arguments(void) {
    CorellaValue swap, values[3] = {{.kind = CORELLA_INT, .integer = 1},
                                    {.kind = CORELLA_INT, .integer = 2},
                                    {.kind = CORELLA_INT}};
    OK(corella_load(vm, compiled(".sub swap\n.param int a\n.param int b\n.return (b, a)\n.end")));
    OK(corella_global(vm, "swap", &swap));
    OK(corella_call(vm, swap, values, 2, values, 3));
    assert(values[0].integer == 2 && values[1].integer == 1 && values[2].kind == CORELLA_NULL);
}

static void releasing_a_vm_reports_lost_output(void) {
    if (access("/dev/full", W_OK)) return;
    CorellaVm full;
    OK(corella_new_vm(&full));
    OK(corella_load(full, compiled(".sub f :load\n$P0 = open '/dev/full', 'w'\nprint $P0, 1\n.end")));
    assert(corella_release(full) == CORELLA_ERROR);
    SAYS("No space left");
    assert(corella_release(full) == CORELLA_BAD_HANDLE);
}

static void *interrupt(void *interrupter) {
    OK(corella_interrupt(interrupter));
    return NULL;
}

static void interrupts_and_deadlines(void) {
    CorellaProgram sleeps = compiled(".sub main\npush_eh caught\nsleep 1000\ncaught:\n.end");
    CorellaProgram spins = compiled(".sub main\nspin:\ngoto spin\n.end");
    CorellaProgram ends = compiled(".sub main\nsleep 0\n.end");
    CorellaInterrupter *interrupter;
    pthread_t thread;
    assert(corella_new_interrupter(0, &interrupter) == CORELLA_BAD_HANDLE);
    assert(corella_interrupt(NULL) == CORELLA_BAD_ARGUMENT);
    OK(corella_new_interrupter(vm, &interrupter));
    assert(!pthread_create(&thread, NULL, interrupt, interrupter));
    assert(corella_run(vm, sleeps, NULL, 0) == CORELLA_INTERRUPTED);
    assert(!pthread_join(thread, NULL));
    OK(corella_free_interrupter(interrupter));
    OK(corella_run(vm, ends, NULL, 0));

    OK(corella_set_deadline(vm, 20));
    assert(corella_run(vm, spins, NULL, 0) == CORELLA_INTERRUPTED);
    assert(corella_run(vm, sleeps, NULL, 0) == CORELLA_INTERRUPTED);
    OK(corella_set_deadline(vm, UINT64_MAX));
    OK(corella_run(vm, ends, NULL, 0));
    OK(corella_set_deadline(vm, 0));

    CorellaVm gone;
    OK(corella_new_vm(&gone));
    OK(corella_new_interrupter(gone, &interrupter));
    OK(corella_release(gone));
    OK(corella_interrupt(interrupter));
    OK(corella_free_interrupter(interrupter));
}

static void merging(void) {
    CorellaProgram both[2], merged;
    both[0] = compiled(".sub id :immediate :anon\n.return (5)\n.end\n"
                       ".sub five\n.const 'Sub' it = 'id'\n.return (it)\n.end");
    both[1] = compiled(".sub id :anon\n.return (2)\n.end\n"
                       ".sub sum :main\n$I0 = five()\n$I1 = id()\n$I0 += $I1\nexit $I0\n.end");
    OK(corella_run_immediates(vm, both[0], &both[0]));
    OK(corella_program_merge(both, 2, &merged));
    assert(corella_run(vm, merged, NULL, 0) == CORELLA_EXIT && corella_last_exit_status() == 7);
    assert(corella_program_merge(both, 0, &merged) == CORELLA_ERROR);
}

static void edits(void) {
    CorellaProgram program = compiled(".sub f\n.param int a :named('a') :optional\n"
                                      ".annotate 'line', 4\n.return (1)\n.end");
    CorellaSub sub;
    CorellaOperand flat[4];
    CorellaValue found, result;
    CorellaGraph graph;
    uint32_t space, rest;
    size_t count;
    OK(corella_sub_parameters(program, 0, flat, 4, &count));
    assert(count == 2 && flat[0].flags == CORELLA_ITEM_NAME && flat[1].flags == CORELLA_ITEM_OPTIONAL);
    OK(corella_sub_info(program, 0, &sub));
    OK(corella_program_add_string(program, "g", 1, &sub.name));
    OK(corella_sub_set_info(program, 0, sub));
    OK(corella_program_add_string(program, "Space", 5, &space));
    OK(corella_sub_set_strings(program, 0, CORELLA_SUB_NAMESPACE, &space, 1));

    OK(corella_sub_graph(program, 0, &graph));
    CorellaPlace last = {graph, 0, 1}, nowhere = {graph, 0, 9};
    OK(corella_instruction_annotations(last, flat, 4, &count));
    assert(count == 2 && flat[1].integer == 4);
    OK(corella_instruction_operands(last, flat, 4, &count));
    assert(count == 2 && flat[0].operand_type == CORELLA_OPERAND_LIST);
    flat[1].integer = 5;
    assert(corella_instruction_replace(last, "return_values", flat, 1) == CORELLA_BAD_ARGUMENT);
    assert(corella_instruction_insert(last, "no_such_op", NULL, 0) == CORELLA_ERROR);
    assert(corella_instruction_remove(nowhere) == CORELLA_BAD_ARGUMENT);
    OK(corella_instruction_replace(last, "return_values", flat, 2));
    OK(corella_block_split(last, &rest));
    OK(corella_sub_set_graph(program, 0, graph));
    OK(corella_block_remove(graph, rest));
    assert(corella_sub_set_graph(program, 0, graph) == CORELLA_ERROR);

    OK(corella_load(vm, program));
    OK(corella_global(vm, "Space;g", &found));
    OK(corella_call(vm, found, NULL, 0, &result, 1));
    assert(result.kind == CORELLA_INT && result.integer == 5);
    sub.name = 1000;
    OK(corella_sub_set_info(program, 0, sub));
    assert(corella_load(vm, program) == CORELLA_ERROR);
}

static bool write_to(void *file, const char *data, size_t length) {
    return fwrite(data, 1, length, file) == length;
}

static bool read_from(void *file, char *data, size_t capacity, size_t *length) {
    *length = fread(data, 1, capacity, file);
    return !ferror(file);
}

static void images(void) {
    char path[] = "/tmp/corella-image-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w+");
    CorellaValue error, copy;
    CorellaThawOptions options;
    bool found;
    OK(corella_new_object(vm, "Exception", &error));
    OK(corella_freeze_to(vm, error, write_to, file));
    OK(corella_freeze_to(vm, error, write_to, file));
    rewind(file);
    OK(corella_new_thaw_options(&options));
    OK(corella_thaw_allow_class(options, "Exception"));
    for (int count = 0; count < 3; count++) {
        OK(corella_thaw_from(vm, read_from, file, options, &copy, &found));
        assert(found == (count < 2) && (copy.kind == CORELLA_PMC) == found);
    }
    OK(corella_release(options));
    assert(corella_thaw_allow_only_data(options) == CORELLA_BAD_HANDLE);

    OK(corella_save_image(vm, error, path));
    OK(corella_load_image(vm, path, 0, &copy));
    OK(corella_new_thaw_options(&options));
    OK(corella_thaw_allow_only_data(options));
    assert(corella_load_image(vm, path, options, &copy) == CORELLA_ERROR);
    SAYS("allow_class('Exception')");
    OK(corella_release(options));
    fclose(file);
    unlink(path);
}

int main(void) {
    OK(corella_new_vm(&vm));
    bad_handles_and_pointers();
    a_closed_pipe_does_not_end_the_host();
    failures_of_programs();
    any_status_but_ok_is_a_failure();
    commands_can_be_denied();
    tasks_can_stay_on_this_thread();
    results_may_overwrite_arguments();
    releasing_a_vm_reports_lost_output();
    interrupts_and_deadlines();
    images();
    merging();
    edits();
    OK(corella_release(vm));
    return 0;
}
