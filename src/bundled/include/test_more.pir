# Include this inside a sub: it loads Test::More and imports its functions into that sub's namespace.

    .local pmc exports, curr_namespace, test_namespace
    load_bytecode 'Test/More.pbc'
    exports = split ' ', 'plan done_testing diag ok nok is isnt is_null is_deeply isa_ok like substring skip skip_all todo dies_ok lives_ok throws_like throws_substring throws_type subtest'
    curr_namespace = get_namespace
    test_namespace = get_root_namespace ['parrot'; 'Test'; 'More']

    # -L may lead to Parrot's Test::More, which lacks the last name.
    # There are no labels here, so that a sub can include this twice.
    .local int test_export_count, test_has_subtest
    test_export_count = elements exports
    test_has_subtest = exists test_namespace['subtest']
    test_export_count += test_has_subtest
    dec test_export_count
    exports = test_export_count
    test_namespace.'export_to'(curr_namespace, exports)
