// Stops a program that never ends: first at a deadline, and then from a signal handler.

#define _POSIX_C_SOURCE 200809L
#include <corella.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const char SOURCE[] = ".sub main\n  spin: goto spin\n.end\n";
static CorellaInterrupter *interrupter;

static void on_alarm(int number) {
    (void)number;
    corella_interrupt(interrupter);
}

int main(void) {
    CorellaVm vm;
    CorellaProgram program;
    if (corella_new_vm(&vm) || corella_compile(vm, "spin.pir", SOURCE, strlen(SOURCE), &program))
        return 1;

    corella_set_deadline(vm, 50);
    if (corella_run(vm, program, NULL, 0) != CORELLA_INTERRUPTED) return 1;
    corella_set_deadline(vm, 0);

    if (corella_new_interrupter(vm, &interrupter)) return 1;
    signal(SIGALRM, on_alarm);
    alarm(1);
    if (corella_run(vm, program, NULL, 0) != CORELLA_INTERRUPTED) return 1;
    corella_free_interrupter(interrupter);
    return corella_release(vm);
}
