/// Branches, calls, continuations, exceptions and lexicals.
#[macro_export]
macro_rules! call_ops {
    ($then:ident) => {
        $then! {
            /// Does nothing.
            noop() = flow::noop, pure, primitive Nothing;
            /// Goes to the label.
            branch(in A) = flow::jump, leaves, facts jumps, forms flow::Jump;
            /// Goes to an address that `set_addr` gave, or to a label.
            jump(in I) = flow::jump, leaves, facts computes_jump, forms flow::JumpTo;
            jump(in A) = flow::jump, leaves, facts jumps;
            /// Gives the address of a label, or stores it in a continuation or handler.
            set_addr(out I, in A) = flow::address, pure, primitive Address;
            set_addr(in P, in A) = flow::set_label, calls, forms handlers::Aim;
            set_addr(in P, in I) = flow::set_label, calls;
            set_label(out I, in A) = flow::address, pure, primitive Address;
            set_label(in P, in A) = flow::set_label, calls, forms handlers::Aim;
            /// Gives the address that a continuation or handler goes to.
            get_addr(out I, in P) = flow::get_address, calls;
            get_label(out I, in P) = flow::get_label, calls;
            /// Pushes the address of the next op on an array, and goes to the label.
            local_branch(in P, in A) = flow::local_branch, control,
                facts jumps links, forms flow::LocalBranch;
            /// Pops an address from an array, and goes there.
            local_return(in P) = flow::local_return, leaves,
                facts computes_jump, forms flow::LocalReturn;
            /// Ends the program.
            end() = flow::end, leaves;

            /// `(results) = callee(arguments)`.
            call(in P, in Args, in Params) = calls::call, control, forms (CallC<Given<0>>, calls::Call<Given<0>>);
            /// `(results) = name(arguments)`, for a name that no sub of this file answers to.
            call_named(in S, in Args, in Params) = calls::call_named, control, forms (CallC<Named>, calls::Call<Named>);
            /// `(results) = object.method(arguments)`. The list does not repeat the object.
            call_method(in P, in S, in Args, in Params) = calls::call_method, control,
                facts method, forms calls::Call<Method>;
            call_method(in P, in P, in Args, in Params) = calls::call_method_pmc, control,
                facts method, forms calls::Call<Given<1>>;
            /// `.tailcall`, in the same four forms.
            tail_call(in P, in Args) = calls::tail_call, leaves,
                facts tail, forms calls::TailCall<Given<0>>;
            tail_call_named(in S, in Args) = calls::tail_call_named, leaves,
                facts tail, forms calls::TailCall<Named>;
            tail_call_method(in P, in S, in Args) = calls::tail_call_method, leaves,
                facts tail method, forms calls::TailCall<Method>;
            tail_call_method(in P, in P, in Args) = calls::tail_call_method_pmc, leaves,
                facts tail method, forms calls::TailCall<Given<1>>;
            /// `.return (values)`.
            return_values(in Args) = calls::return_values, leaves, forms calls::Return;
            /// `.yield (values)`.
            yield_values(in Args) = calls::yield_values, control, facts yields, forms calls::Yield;
            /// Receives the sub's arguments.
            get_params(in Params) = calls::get_params, calls, facts takes_parameters;
            /// Receives what the last call returned, or the exception in a handler.
            get_results(in Params) = calls::get_results, calls, facts takes_results;

            /// Sets the arguments of the next `invokecc`, `callmethodcc` or `tailcall`.
            set_args(in Args) = calls::set_pending, calls;
            /// Sets the values of the next `returncc` or `yield`.
            set_returns(in Args) = calls::set_pending, calls;
            /// Calls with the arguments of `set_args`.
            invokecc(in P) = calls::invokecc, control;
            /// Calls with the arguments of `set_args`, to return to the given continuation.
            invoke(in P, in P) = calls::invoke, control;
            /// Calls a method with the arguments of `set_args`, which start with the object.
            callmethodcc(in P, in V) = calls::callmethodcc, control;
            callmethod(in P, in V, in P) = calls::callmethod, control;
            /// Calls in place of this sub, with the arguments of `set_args`.
            tailcall(in P) = calls::tailcall, leaves, facts tail;
            tailcallmethod(in P, in V) = calls::tailcallmethod, leaves, facts tail;
            /// Returns the values of `set_returns`.
            returncc() = calls::returncc, leaves;
            /// Suspends the coroutine, giving the values of `set_returns`.
            yield() = calls::yield_pending, control, facts yields;

            /// Finds a lexical, or a global of this namespace or of its language's. Null if there is none.
            find_name(out P, in S) = calls::find_name, calls, forms variables::FindName;
            /// Like `find_name`, but an error if there is none.
            find_sub_not_null(out P, in S) = calls::find_sub_not_null, calls,
                forms variables::FindName;

            /// Installs a handler in this frame.
            push_eh(in A) = exceptions::push_label, calls,
                facts handles, forms handlers::PushLabel;
            push_eh(in P) = exceptions::push_handler, calls,
                facts handles, forms handlers::PushObject;
            /// Removes this frame's latest handler.
            pop_eh() = exceptions::pop_handler, calls, facts handles, forms handlers::Pop;
            /// Counts this frame's handlers.
            count_eh(out I) = exceptions::count_handlers, calls;
            /// Throws an exception, which resumes at the next op or at the given continuation.
            throw(in P) = exceptions::throw, control, facts raises throws_operand;
            throw(in P, in P) = exceptions::throw_resuming, control, facts raises;
            /// Offers an exception to the handlers after the one that caught it.
            rethrow(in P) = exceptions::rethrow, control, facts raises;
            /// Throws an exception with a message, or with a severity and a type.
            die(in S) = exceptions::die, control, facts raises;
            die(in P) = exceptions::die_pmc, control, facts raises;
            die(in I, in I) = exceptions::die_with, control, facts raises;
            /// Throws the exception that ends the program with a status.
            exit(in I) = exceptions::exit, control, facts raises;
            /// Gives up resuming an exception, and unwinds the native calls that it came through.
            finalize(in P) = exceptions::finalize, control;

            /// Reads a lexical of this sub or of an enclosing one. An unknown name gives null.
            find_lex(out V, in S) = lexicals::find_lex, calls, forms variables::FindLexical;
            /// Writes a lexical of this sub or of an enclosing one.
            store_lex(in S, in V) = lexicals::store_lex, calls, forms variables::StoreLexical;
            /// Reads a lexical of the nearest caller that has it.
            find_dynamic_lex(out P, in S) = lexicals::find_dynamic_lex, calls;
            /// Writes a lexical of the nearest caller that has it.
            store_dynamic_lex(in S, in P) = lexicals::store_dynamic_lex, calls;
            /// Reads a lexical that the nearest caller can see.
            find_caller_lex(out P, in S) = lexicals::find_caller_lex, calls;
            /// Makes this frame the outer scope of a sub.
            capture_lex(in P) = lexicals::capture_lex, calls, forms closures::Capture;
            /// Copies a sub, with this frame as the outer scope of the copy.
            newclosure(out P, in P) = lexicals::newclosure, calls, forms closures::Close;
        }
    };
}
