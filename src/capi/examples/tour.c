// Runs PIR, calls in both directions, freezes and thaws, and edits a program. It is also valid C++.

#include <corella.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char SOURCE[] =
    ".sub area\n"
    "    .param int width\n"
    "    .param int height\n"
    "    $I0 = width * height\n"
    "    $I0 = twice($I0)\n"
    "    .return ($I0)\n"
    ".end\n";

static void check(CorellaStatus status) {
    if (status == CORELLA_OK) return;
    fprintf(stderr, "%s\n", corella_last_error());
    exit(1);
}

static CorellaValue integer(int64_t number) {
    CorellaValue value = {CORELLA_INT, number, 0, 0};
    return value;
}

static CorellaStatus twice(CorellaVm vm, void *context, const CorellaValue *args, size_t count,
                           CorellaValue *result) {
    (void)context;
    if (count != 1) return corella_fail("twice takes one argument");
    int64_t number = 0;
    CorellaStatus status = corella_to_int(vm, args[0], &number);
    *result = integer(2 * number);
    return status;
}

// Gives the VM the program, and prints what its sub returns.
static void call_area(CorellaVm vm, CorellaProgram program) {
    CorellaValue area, args[2] = {integer(3), integer(7)}, result;
    check(corella_load(vm, program));
    check(corella_global(vm, "area", &area));
    check(corella_call(vm, area, args, 2, &result, 1));
    printf("area: %d\n", (int)result.integer);
    check(corella_release(area.handle));
}

// Carries a hash to another VM.
static void freeze_and_thaw(CorellaVm vm) {
    CorellaValue hash, copy, found;
    CorellaBytes image, text;
    CorellaVm other;
    check(corella_new_object(vm, "Hash", &hash));
    check(corella_set(vm, hash, integer(1), integer(99)));
    check(corella_freeze(vm, hash, &image));
    check(corella_new_vm(&other));
    check(corella_thaw(other, image.data, image.length, &copy));
    check(corella_get(other, copy, integer(1), &found));
    check(corella_to_string(other, found, &text));
    printf("thawed: %s\n", text.data);
    check(corella_release(text.handle));
    check(corella_release(image.handle));
    check(corella_release(other));
}

// Prints the sub's ops, and turns each `mul` into an `add`.
static void edit(CorellaProgram program) {
    uint32_t sub, blocks[16];
    size_t block_count, count;
    CorellaGraph graph;
    check(corella_program_find_sub(program, "area", &sub));
    check(corella_sub_graph(program, sub, &graph));
    check(corella_graph_blocks(graph, blocks, 16, &block_count));
    for (size_t at = 0; at < block_count && at < 16; at++) {
        CorellaBlock block;
        check(corella_block_info(graph, blocks[at], &block));
        for (CorellaPlace place = {graph, blocks[at], 0}; place.index < block.length; place.index++) {
            CorellaInstruction op;
            CorellaOperand operands[3];
            check(corella_instruction_info(place, &op));
            printf("op: %.*s\n", (int)op.name_length, op.name);
            if (op.name_length != 3 || memcmp(op.name, "mul", 3) != 0) continue;
            check(corella_instruction_operands(place, operands, 3, &count));
            check(corella_instruction_replace(place, "add", operands, count));
        }
    }
    check(corella_sub_set_graph(program, sub, graph));
    check(corella_release(graph));
}

// The one argument is where to write bytecode.
int main(int argc, char **argv) {
    if (argc != 2) return 2;
    CorellaVm vm;
    CorellaProgram program, edited;
    check(corella_new_vm(&vm));
    check(corella_define_function(vm, "twice", twice, NULL));
    check(corella_compile(vm, "area.pir", SOURCE, strlen(SOURCE), &program));
    call_area(vm, program);
    freeze_and_thaw(vm);

    edit(program);
    check(corella_program_write(program, argv[1]));
    check(corella_compile_file(vm, argv[1], &edited));
    call_area(vm, edited);

    check(corella_release(edited));
    check(corella_release(program));
    check(corella_release(vm));
    return 0;
}
