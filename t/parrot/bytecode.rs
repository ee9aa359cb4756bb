//! Reading Parrot's bytecode.

use crate::samples::*;
use crate::writer::*;
use crate::*;
use corella::pir::{self, LoadError};

fn program(mut file: Packfile) -> Program {
    Program::from_bytes(&file.to_bytes(MACHINES[0])).unwrap()
}

fn main_sub(code: &str) -> Packfile {
    let mut file = Packfile::default();
    file.sub(sub("nothing"), "set_returns_pc; returncc");
    file.sub(sub("main"), code);
    file
}

fn op_names(program: &Program, sub: &str) -> Vec<&'static str> {
    program[program.find_sub(sub).unwrap()].code.iter().map(|it| it.name()).collect()
}

#[test]
fn the_ops_have_parrots_numbers() {
    let core =
        [("end", 0), ("set_args_pc", 32), ("print_ic", 355), ("find_sub_not_null_p_sc", 1049)];
    for (name, number) in core.into_iter().chain([("terminate", 1130)]) {
        assert_eq!(op_number(name), ("core_ops", number));
    }
    assert_eq!(op_number("sin_n_n"), ("trans_ops", 36));
    assert_eq!(op_number("tell_i_i_p"), ("io_ops", 33));
}

#[test]
fn files_from_every_machine_run_alike() {
    for (sample, output) in [(calls as fn() -> _, CALLS_OUTPUT), (constants, CONSTANTS_OUTPUT)] {
        for machine in MACHINES {
            let program = Program::from_bytes_lazily(sample().to_bytes(machine)).unwrap();
            assert_eq!(output_of(program), output, "{machine:?}");
        }
    }
}

#[test]
fn our_bytecode_and_the_listing_of_it_run_alike() {
    for (file, output) in [(calls(), CALLS_OUTPUT), (constants(), CONSTANTS_OUTPUT)] {
        let program = program(file);
        assert_eq!(output_of(Program::from_bytes(&program.to_bytes()).unwrap()), output);
        let listed = Engine::new().compile("listing.pir", pir::disassemble(&program)).unwrap();
        assert_eq!(output_of(listed), output);
    }
}

#[test]
fn a_call_becomes_one_instruction_and_loses_its_temporary() {
    let program = program(calls());
    assert_eq!(op_names(&program, "relay"), ["get_params", "tail_call_named"]);
    assert_eq!(op_names(&program, "count"), ["yield_values", "return_values"]);
    assert_eq!(op_names(&program, "outer"), ["box", "call_named", "return_values"]);
    assert!(!op_names(&program, "main").contains(&"set_args"));
    let outer = &program[program.find_sub("outer").unwrap()];
    assert_eq!((outer.registers[3], outer.lexicals[0].register.index), (7, 4));
    let init = &program[program.find_sub("on_init").unwrap()];
    assert_eq!(
        Vec::from_iter(init.tags.iter().map(|&it| program[it].to_string())),
        ["init", "early"]
    );
}

#[test]
fn ops_that_fit_no_usual_pattern_keep_their_meaning() {
    let cases = [
        // The register is read afterwards.
        ("set_args_pc; set_p_pc 0 @nothing; invokecc_p 0; get_results_pc; say_p 0", "nothing\n"),
        // These ints do not fit the 32 bits that the code is kept in.
        ("say_ic 9223372036854775807; say_ic -2147483648", "9223372036854775807\n-2147483648\n"),
        // The int is no label.
        ("branch_ic :over; set_addr_p_ic 0 123; over: say_ic 1", "1\n"),
        // A branch leads into the middle.
        (
            "set_args_pc 10=5; branch_ic :into; set_args_pc; invokecc_p 0; into: get_results_pc 0=0;
             say_i 0",
            "5\n",
        ),
        // The first argument is not the object that has the method.
        (
            "box_p_sc 0 'ab; box_p_sc 1 'cd; set_args_pc 2=1; callmethodcc_p_sc 0 'reverse;
             get_results_pc; say_p 1",
            "dc\n",
        ),
        (
            "new_p_sc 0 'StringHandle; set_args_pc 2=0 11='a 11='w; callmethodcc_p_sc 0 'open;
             set_i_ic 0 9; tell_i_i_p 0 1 0; branch_ic :after; say_ic 1; after: say_i 0",
            "0\n",
        ),
    ];
    for (code, output) in cases {
        assert_eq!(output_of(program(main_sub(code))), output, "{code}");
    }
}

#[test]
fn errors_have_their_file_and_line() {
    let bytes = main_sub("noop; set_args_pc; invokecc_p 0; get_results_pc").to_bytes(MACHINES[0]);
    let error = Folder::with(&[("a.pbc", &bytes)]).corella("a.pbc").unwrap_err();
    assert!(error.contains("made.pir:4"), "{error}");
}

#[test]
fn the_commands_and_load_bytecode_take_it() {
    let user = b".sub main\nload_bytecode 'lib.pbc'\n$I0 = double(4)\nsay $I0\n.end\n";
    let folder = Folder::with(&[("lib.pbc", &calls().to_bytes(MACHINES[3])), ("user.pir", user)]);
    assert_eq!(folder.corella("user.pir").unwrap(), "load\n8\n");
    assert_eq!(folder.corella("check lib.pbc").unwrap(), "");
    assert!(folder.corella("dis lib.pbc").unwrap().contains(r#"($I0) = $P0."legs"(2)"#));
}

#[test]
fn what_cannot_be_read_is_named() {
    let error = |bytes: &[u8]| Program::from_bytes(bytes).unwrap_err();
    let mut old = calls().to_bytes(MACHINES[0]);
    old[11..16].copy_from_slice(&[5, 9, 0, 13, 0]);
    assert!(error(&old).to_string().starts_with("Parrot 5.9.0 (format 13.0) wrote it"));

    let mut extended = main_sub("end");
    extended.op_library = Some("perl6_ops");
    let extended = error(&extended.to_bytes(MACHINES[0]));
    assert_eq!(extended.to_string(), "it needs the ops of 'perl6_ops', a C extension");
    assert!(extended.is_foreign() && error(&old).is_foreign());

    let mut file = main_sub("end");
    let unknown = file.graph.add(140, []);
    file.constant("", unknown);
    assert!(
        error(&file.to_bytes(MACHINES[0])).to_string().contains("type 140, from a C extension")
    );

    let (graph, root) = core_types();
    assert_eq!(error(&graph.image(MACHINES[0], &root)), LoadError::NotBytecode);
}

#[test]
fn a_sub_is_verified_when_it_is_first_used() {
    for code in ["say_i 8", "say_p 8", "say_sc 99", "branch_ic 1", "branch_ic -9", "yield"] {
        let mut file = main_sub("say_ic 1");
        file.sub(sub("bad"), code);
        let bytes = file.to_bytes(MACHINES[0]);
        assert!(Program::from_bytes(&bytes).is_err(), "{code}");
        let engine = Engine::new();
        engine.capture_output().unwrap();
        engine.load_file(Folder::with(&[("a.pbc", &bytes)]).0.path().join("a.pbc")).unwrap();
        let call = |name| engine.call::<()>(&engine.global(name).unwrap(), ());
        call("main").unwrap();
        assert!(call("bad").unwrap_err().to_string().contains("Cannot run 'bad'"), "{code}");
    }
}
