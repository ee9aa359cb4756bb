//! Files that use each part of Parrot's formats. The fuzzer starts from them too.

use super::writer::{Graph, Item, Packfile, Sub, sub, text};
use Item::{Float, Null, NullText, Units, Word};

const RETURN: &str = "set_returns_pc; returncc";

pub const CALLS_OUTPUT: &str = "init\n42\n-2.5\né\n3\n12\n1\n2\ncaught\n7\nint\ntext\nany\n";

/// Every form of call, and the flags of a sub.
pub fn calls() -> Packfile {
    let mut file = Packfile::default();
    let says = |text: &str| format!("say_sc '{text}; {RETURN}");
    file.sub(Sub { flags: 0x28, ..sub("on_load") }, &says("load"));
    file.sub(Sub { flags: 0x8, compiler_flags: 0x400, ..sub("on_init") }, &says("init"));
    file.tag("on_init", "early");
    file.sub(sub("double"), "get_params_pc 0=0; mul_i_ic 0 2; set_returns_pc 0=0; returncc");
    file.sub(
        sub("scale"),
        "get_params_pc 3=0 211='by 283=1 100=0; mul_n_n 0 1; set_returns_pc 3=0; returncc",
    );
    file.sub(
        sub("relay"),
        "get_params_pc 22=0; set_args_pc 22=0; find_sub_not_null_p_sc 1 'double; tailcall_p 1",
    );
    file.sub(
        Sub { is_coroutine: true, ..sub("count") },
        "set_returns_pc 10=1; yield; set_returns_pc 10=2; returncc",
    );
    let member = |name| Sub { namespace: &["Farm", "Goat"], ..sub(name) };
    file.sub(
        Sub { compiler_flags: 4, ..member("legs") },
        "get_params_pc 2=0 0=0; inc_i 0; set_returns_pc 0=0; returncc",
    );
    file.sub(
        Sub { compiler_flags: 2, vtable: 74, ..member("shown") },
        "get_params_pc 2=0; set_returns_pc 11='é; returncc",
    );
    for (ty, name) in [(-1, "int"), (85, "text"), (-4, "any")] {
        let ty = file.graph.integer(ty);
        let multi = file.graph.fixed_array(&[ty]);
        file.sub(Sub { multi, ..sub("kind") }, &format!("get_params_pc 2=0; {}", says(name)));
    }
    let outer = file.sub(
        Sub { lexicals: &[("$x", 5 << 2 | 3)], ..sub("outer") },
        "box_p_ic 5 7; set_args_pc; find_sub_not_null_p_sc 0 'inner; invokecc_p 0; get_results_pc;
         set_returns_pc; returncc",
    );
    file.sub(Sub { outer, ..sub("inner") }, &format!("find_lex_p_sc 0 '$x; say_p 0; {RETURN}"));
    let goat = file.graph.key(&[(4, text("Farm")), (4, text("Goat"))]);
    file.constant("goat", goat);
    file.sub(
        sub("main"),
        "set_args_pc 10=21; set_p_pc 0 @double; invokecc_p 0; get_results_pc 0=0; say_i 0;
         set_args_pc 13=1.25 211='by 13=-2.0; find_sub_not_null_p_sc 1 'scale; invokecc_p 1;
         get_results_pc 3=0; say_n 0;
         newclass_p_pc 2 @goat; new_p_p 2 2; say_p 2;
         set_args_pc 2=2 10=2; callmethodcc_p_sc 2 'legs; get_results_pc 0=0; say_i 0;
         set_p_pc 3 @relay; set_args_pc 10=6; invokecc_p 3; get_results_pc 0=0; say_i 0;
         set_p_pc 3 @count;
         again: set_args_pc; invokecc_p 3; get_results_pc 0=0; say_i 0; lt_i_ic_ic 0 2 :again;
         push_eh_ic :handler; die_sc 'caught; handler: get_results_pc 2=4; pop_eh; say_p 4;
         set_p_pc 3 @outer; set_args_pc; invokecc_p 3; get_results_pc;
         get_global_p_sc 3 'kind; set_args_pc 10=1; invokecc_p 3; get_results_pc;
         box_p_sc 4 'a; set_args_pc 2=4; invokecc_p 3; get_results_pc;
         set_args_pc 2=2; invokecc_p 3; get_results_pc",
    );
    file
}

pub const CONSTANTS_OUTPUT: &str = "abc\n-7\n0.1\n3\nfound\nfound\n0\n4\n1+2i\n1\n1\ninner\n";

/// Typed constants, keys, ops of another library, and the results of `:immediate` subs.
pub fn constants() -> Packfile {
    let mut file = Packfile::default();
    let helper = file.sub(sub("helper"), RETURN);
    let graph = &mut file.graph;
    let complex = graph.add(20, [Float(1.0), Float(2.0)]);
    let values = [
        ("string", graph.string("abc")),
        ("integer", graph.integer(-7)),
        ("float", graph.add(83, [Float(0.1)])),
        ("ints", graph.integers(&[1, 2, 3])),
        ("by_registers", graph.key(&[(0x14, Word(0)), (0x18, Word(7))])),
        ("by_name", graph.key(&[(4, text("k")), (1, Word(0))])),
        ("result", graph.array(&[complex.clone(), helper])),
        ("part_of_result", complex),
    ];
    values.into_iter().for_each(|(name, value)| _ = file.constant(name, value));
    // The sub that a result has replaced leaves its code, and is still an outer sub.
    let span = file.code(&format!("say_sc 'immediate; {RETURN}"));
    let outer = file.graph.sub(&Sub { flags: 0x20, ..sub("replaced") }, span);
    file.code(RETURN);
    file.sub(Sub { outer, ..sub("inner") }, RETURN);
    file.sub(
        sub("main"),
        "set_p_pc 0 @string; say_p 0; set_p_pc 0 @integer; say_p 0; set_p_pc 0 @float; say_p 0;
         set_p_pc 0 @ints; set_i_p_kic 0 0 2; say_i 0;
         set_args_pc; set_p_pc 3 @helper; invokecc_p 3; get_results_pc;
         new_p_sc 0 'Hash; new_p_sc 1 'ResizablePMCArray; set_p_kic_sc 1 0 'found; box_p_sc 2 'k;
         set_p_k_p 0 2 1; set_s_sc 0 'k; box_p_ic 7 0;
         set_s_p_kc 1 0 @by_registers; say_s 1; set_s_p_kc 1 0 @by_name; say_s 1;
         sin_n_n 0 0; say_n 0; #4 annotations_p_sc 0 'line; say_p 0;
         set_p_pc 0 @result; set_p_pc 1 @part_of_result; say_p 1;
         set_p_p_kic 2 0 0; issame_i_p_p 0 1 2; say_i 0;
         set_p_p_kic 2 0 1; get_global_p_sc 1 'helper; issame_i_p_p 0 1 2; say_i 0;
         get_global_p_sc 1 'inner; say_p 1; end",
    );
    file
}

/// A Hash with an object of each core type that Parrot stores anything of.
pub fn core_types() -> (Graph, Item) {
    let mut graph = Graph::default();
    let (seven, word) = (graph.integer(7), graph.string("wörd"));
    let cycle = graph.hash(&[("self", Null)]);
    graph.set(&cycle, 4, cycle.clone());
    let (labelled, labels) = (graph.integer(5), graph.hash(&[("label", word.clone())]));
    graph.set(&labelled, 1, labels);
    let last = graph.fixed_array(&[seven.clone(), word.clone(), Null, Null]);
    let first = graph.fixed_array(&[seven.clone(), seven.clone(), Null, last.clone()]);
    let links = graph.hash(&[("a", last.clone()), ("z", first.clone())]);
    graph.set(&last, 3, first);
    let (list, named) = (graph.array(&[seven.clone(), Null]), graph.hash(&[("k", word.clone())]));
    let entries = [
        ("integer", seven.clone()),
        ("float", graph.add(83, [Float(-0.75)])),
        ("string", word.clone()),
        ("null string", graph.add(85, [NullText])),
        ("latin1", graph.add(85, [Units(1, 1, vec![0xE9])])),
        ("utf16", graph.add(85, [Units(4, 2, vec![0x61, 0xD83D, 0xDE00])])),
        ("ucs4", graph.add(85, [Units(6, 4, vec![0x1F600])])),
        ("boolean", graph.add(86, [Word(1)])),
        ("complex", graph.add(20, [Float(1.0), Float(2.0)])),
        ("undef", graph.add(94, [])),
        ("ints", graph.add(22, [2, -1, 300].map(Word))),
        ("strings", graph.add(29, [Word(2), text("a"), text("b")])),
        ("bits", graph.add(44, [Word(3), Units(2, 1, vec![0b101])])),
        ("shifted bits", graph.add(45, [Word(6), Word(10), Units(0, 1, vec![0x40, 0b11])])),
        ("list", list.clone()),
        ("cycle", cycle),
        ("labelled", labelled),
        ("by int", graph.table(30, [0, 4], &[(Word(9), word.clone())])),
        ("of ints", graph.table(30, [2, 1], &[(text("k"), Word(9))])),
        ("ordered", graph.add(33, [links])),
        ("capture", graph.add(40, [list, named])),
        ("key", graph.key(&[(4, text("k")), (1, Word(3))])),
        ("exception", graph.add(6, [Word(7), Word(3), Word(9), text("oops"), seven])),
    ];
    let root = graph.hash(&entries);
    (graph, root)
}

/// An array of user objects, a class and a sub.
pub fn objects() -> (Graph, Item) {
    let mut graph = Graph::default();
    let [one, two, three, four] = [1, 2, 3, 4].map(|number| graph.integer(number));
    let base = graph.class("parrot;Farm;Animal", &["legs"], &[]);
    let left = graph.class("parrot;Left", &["l"], std::slice::from_ref(&base));
    let right = graph.class("parrot;Right", &["r"], &[base]);
    let goat = graph.class("parrot;Goat", &["horns"], &[left, right]);
    let integer = graph.class("parrot;Integer", &["proxy", "iv"], &[]);
    let count = graph.class("parrot;Count", &["unit"], &[integer]);
    let fixed = graph.class("parrot;FixedPMCArray", &["proxy", "size"], &[]);
    let resizable = graph.class("parrot;ResizablePMCArray", &["proxy", "size"], &[fixed]);
    let stack = graph.class("parrot;Stack", &[], &[resizable]);
    let (whole, half) = (graph.integer(77), graph.add(83, [Float(0.5)]));
    let (items, unused) = (graph.array(std::slice::from_ref(&two)), graph.fixed_array(&[]));
    let all = [
        graph.instance(&goat, &[one.clone(), two, three, four]),
        graph.instance(&count, &[one, whole, Null]),
        graph.instance(&count, &[Null, half, Null]),
        graph.instance(&stack, &[items, Null, unused, Null]),
        goat,
        graph.sub(&Sub { namespace: &["Farm"], ..sub("feed") }, [10, 20]),
    ];
    let root = graph.array(&all);
    (graph, root)
}
