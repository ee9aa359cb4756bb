// Prints the nanoseconds that a call from C takes at best, into PIR and into Lua, by turns.

#include <assert.h>
#include <corella.h>
#include <lauxlib.h>
#include <stdio.h>
#include <time.h>

enum { CALLS = 1000000, ROUNDS = 30 };

static CorellaVm vm;
static CorellaValue add;
static lua_State *lua;

static int64_t call_pir(void) {
    CorellaValue args[2] = {{.kind = CORELLA_INT}, {.kind = CORELLA_INT}};
    CorellaValue sum = {.kind = CORELLA_INT};
    for (int64_t step = 0; step < CALLS; step++) {
        args[0].integer = sum.integer;
        args[1].integer = step;
        if (corella_call(vm, add, args, 2, &sum, 1) != CORELLA_OK) return -1;
    }
    return sum.integer;
}

// The function stays on Lua's stack, which is the cheapest place to keep it.
static int64_t call_lua(void) {
    int64_t sum = 0;
    for (int64_t step = 0; step < CALLS; step++) {
        lua_pushvalue(lua, 1);
        lua_pushinteger(lua, sum);
        lua_pushinteger(lua, step);
        if (lua_pcall(lua, 2, 1, 0) != LUA_OK) return -1;
        sum = lua_tointeger(lua, -1);
        lua_pop(lua, 1);
    }
    return sum;
}

static void keep_best(double *best, int64_t (*calls)(void)) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    int64_t sum = calls();
    clock_gettime(CLOCK_MONOTONIC, &end);
    assert(sum == (int64_t)CALLS * (CALLS - 1) / 2);
    double each = ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / CALLS;
    if (each < *best) *best = each;
}

int main(void) {
    CorellaProgram program;
    if (corella_new_vm(&vm) || corella_compile_file(vm, "t/bench/embed/add.pir", &program) ||
        corella_load(vm, program) || corella_global(vm, "add", &add)) {
        fprintf(stderr, "%s\n", corella_last_error());
        return 1;
    }
    lua = luaL_newstate();
    if (luaL_dostring(lua, "return function(a, b) return a + b end")) return 1;

    double ours = 1e9, theirs = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        keep_best(&ours, call_pir);
        keep_best(&theirs, call_lua);
    }
    printf("%5.1f ns  corella_call\n%5.1f ns  lua_pcall\n", ours, theirs);
    return 0;
}
