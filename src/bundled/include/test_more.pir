# Include this inside a sub: it loads Test::More and imports its functions into that sub's namespace.

    .local pmc exports, curr_namespace, test_namespace
    load_bytecode 'Test/More.pbc'
    exports = split ' ', 'plan done_testing diag ok nok is isnt is_null is_deeply isa_ok like substring skip skip_all todo subtest dies_ok lives_ok throws_like throws_substring throws_type'
    curr_namespace = get_namespace
    test_namespace = get_root_namespace ['parrot'; 'Test'; 'More']
    test_namespace.'export_to'(curr_namespace, exports)
