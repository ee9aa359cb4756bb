/// Loading code, and looking at or steering the machine.
#[macro_export]
macro_rules! machine_ops {
    ($then:ident) => {
        $then! {
            /// Loads a library and runs its `:load` subs, once.
            load_bytecode(in S) = loading::load_bytecode, calls;
            /// Gives the PackfileView of a library, and runs none of its subs.
            load_bytecode(out P, in S) = loading::view_bytecode, calls;
            /// Loads the compiler `NAME/NAME.pbc`, once.
            load_language(in S) = loading::load_language, calls;
            /// Gives the ParrotLibrary of a built-in library or a shared object, or else an Undef.
            loadlib(out P, in S) = loading::loadlib, calls;
            loadlib(out P, in S, in P) = loading::loadlib_with, calls;
            /// Gives the compiler of a language, or null.
            compreg(out P, in S) = loading::find_compiler, calls;
            /// Registers the compiler of a language.
            compreg(in S, in P) = loading::register_compiler, calls;

            /// Gives the ParrotInterpreter.
            getinterp(out P) = interpreter::getinterp, throws;
            /// Answers a question of `interpinfo.pasm`.
            interpinfo(out I, in I) = interpreter::integer_info, calls;
            interpinfo(out S, in I) = interpreter::string_info, calls;
            interpinfo(out P, in I) = interpreter::pmc_info, calls;
            /// Runs this sub from the label, with blank registers, until `end`.
            runinterp(in P, in A) = interpreter::runinterp, calls;
            /// Switches flags of `warnings.pasm`, for this sub and those that it calls.
            warningson(in I) = switches::warnings_on, calls;
            warningsoff(in I) = switches::warnings_off, calls;
            /// Switches flags of `errors.pasm`, for this sub and those that it calls.
            errorson(in I) = switches::errors_on, calls;
            errorsoff(in I) = switches::errors_off, calls;

            /// Collects garbage. With 0, only if `needs_destroy` has run since the last time.
            sweep(in I) = collector::sweep, calls;
            /// Stops and restarts all collection. They nest.
            sweepoff() = collector::sweep_off, calls;
            sweepon() = collector::sweep_on, calls;
            /// Collects garbage.
            collect() = collector::collect, calls;
            /// Makes `collect` do nothing, and work again. They nest.
            collectoff() = collector::collect_off, calls;
            collecton() = collector::collect_on, calls;
            /// Makes the next `sweep 0` collect.
            needs_destroy(in P) = collector::needs_destroy, calls;
            /// Keeps an object alive, until it has been unregistered as many times.
            register(in P) = collector::register, calls;
            unregister(in P) = collector::unregister, calls;

            /// Gives a Hash of the annotations in force, or the value of one of them.
            annotations(out P) = contexts::annotations, calls;
            annotations(out P, in S) = contexts::annotation, calls;
            /// Gives the CallContext of this frame.
            get_context(out P) = contexts::get_context, calls;
            /// Gives an empty CallContext, to gather arguments in.
            new_call_context(out P) = contexts::new_call_context, throws;
            /// Calls with the arguments in a CallContext.
            invokecc(in P, in P) = contexts::invoke_with, control;
            /// Pushes the elements of the second array onto the first, or if the int is 0, unshifts them.
            flatten_array_into(in P, in P, in I) = contexts::flatten_array_into, calls;
            /// Copies the entries of the second hash to the first. If the int is 0, none is replaced.
            flatten_hash_into(in P, in P, in I) = contexts::flatten_hash_into, calls;
            /// Gives an array of the elements from an index on.
            slurp_array_from(out P, in P, in I) = contexts::slurp_array_from, calls;
            /// Gives an array with the `call_bits.pasm` type of each result that the caller takes.
            result_info(out P) = contexts::result_info, calls;
            /// Sets what `result_info` gives in the subs that this one calls.
            set_result_info(in P) = contexts::set_result_info, calls;
            /// Gives the exception that a handler has just been entered with.
            peek_exception(out P) = contexts::peek_exception, calls;
            /// Removes this frame's handlers that are above a handler, or the one that caught an exception.
            pop_upto_eh(in P) = contexts::pop_upto_handler, calls;

            /// Switches the printing of each op as it runs. It works in the main file.
            trace(in I) = debugging::trace, calls;
            /// Prints the chain of calls to standard error.
            backtrace() = debugging::backtrace, calls;
            /// Gives the file of this op.
            getfile(out S) = debugging::file, calls;
            /// Gives the line of this op.
            getline(out I) = debugging::line, calls;
            /// Allows `debug_print`.
            debug_init() = debugging::init, calls;
            /// Prints this frame's registers to standard error.
            debug_print() = debugging::print_registers, calls;
            /// Does nothing: these choose among run cores and checks that only Parrot has.
            debug(in I) = debugging::ignore, pure;
            bounds(in I) = debugging::ignore, pure;
            profile(in I) = debugging::ignore, pure;
            gc_debug(in I) = debugging::ignore, pure;
            set_runcore(in S) = debugging::ignore, pure;

            /// Runs a Task, a sub or an event's handler on a thread of the pool.
            schedule(in P) = tasks::schedule, calls;
            /// Queues it on this thread.
            schedule_local(in P) = tasks::schedule_local, calls;
            /// Adds an EventHandler, for the SchedulerMessages that are scheduled.
            addhandler(in P) = tasks::add_handler, calls;
            /// Waits for a Task to end, and throws the exception that ended it, if any.
            wait(in P) = tasks::wait, calls;
            /// Gives this task's next message, and waits for one if need be.
            receive(out P) = tasks::receive, calls;
            /// Lets the other tasks that are ready have a turn.
            pass() = tasks::pass, control;
            check_events() = tasks::check_events, control;
            check_events__() = tasks::check_events, control;
            /// Keeps this task running until it waits or passes, and lets it be preempted again.
            disable_preemption() = tasks::disable_preemption, calls;
            enable_preemption() = tasks::enable_preemption, calls;
            /// Ends this task.
            terminate() = tasks::terminate, control;

            /// Stops in `corella debug`. Elsewhere it raises an error.
            debug_break() = debugging::stop, calls;
            trap() = debugging::stop, calls;
            /// Not supported: it raises an error.
            debug_load(in S) = unbuilt::debug_load, throws;
            /// Gives a library's C function that has this name and signature, or else an Undef.
            dlfunc(out P, in P, in S, in V) = native::dlfunc, calls;
            /// Gives a pointer to a library's variable, or else an Undef.
            dlvar(out P, in P, in S) = native::dlvar, calls;
            /// Gives a C function of this signature that calls a sub with the user data.
            new_callback(out P, in P, in P, in S) = native::new_callback, calls;
            /// Not supported: the int would be a distance in Parrot's bytecode. It raises an error.
            branch(in I) = unbuilt::branch_by, calls, facts last_resort;
            local_branch(in P, in I) = unbuilt::branch_by_with, calls, facts last_resort;
            runinterp(in P, in I) = unbuilt::branch_by_with, calls, facts last_resort;
            /// The same, but only if the first two ints compare in this way.
            eq(in I, in I, in I) = unbuilt::branch_by_if_eq, calls, facts last_resort;
            ne(in I, in I, in I) = unbuilt::branch_by_if_ne, calls, facts last_resort;
            lt(in I, in I, in I) = unbuilt::branch_by_if_lt, calls, facts last_resort;
            le(in I, in I, in I) = unbuilt::branch_by_if_le, calls, facts last_resort;
            gt(in I, in I, in I) = unbuilt::branch_by_if_gt, calls, facts last_resort;
            ge(in I, in I, in I) = unbuilt::branch_by_if_ge, calls, facts last_resort;
        }
    };
}
