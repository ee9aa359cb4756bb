//! The `corella` command and the loader, as a user meets them.

mod debugger;
mod tasks;

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use tempfile::TempDir;

const HELLO: &str = ".sub main :main\n    say 'hello'\n.end\n";
const OLD_PARROT_BYTECODE: &[u8] = b"\xFEPBC\r\n\x1A\n\x08\0\0\x03\x09\0\x0C\0\0\0 and so on";

struct Folder(TempDir);

#[derive(Debug)]
struct Outcome {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text.as_bytes()));
        folder
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command.env_remove("PARROT_LIBRARY").env_remove("PARROT_INCLUDE");
        command
    }

    fn run(&self, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    fn output(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!((outcome.status, &*outcome.err), (Some(0), ""));
        outcome.out
    }

    #[track_caller]
    fn error(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.status, Some(1), "{outcome:?}");
        outcome.err
    }
}

fn main_sub(body: &str) -> String {
    format!(".sub main :main\n{body}\n.end\n")
}

fn announces(text: &str) -> String {
    format!(".sub '' :anon :load\nsay '{text}'\n.end\n")
}

#[test]
fn what_follows_the_file_is_the_programs() {
    let echo = main_sub(".param pmc words\n$S0 = join '|', words\nsay $S0");
    let folder = Folder::with(&[("a b.pir", &format!("#!/usr/bin/env corella\n{echo}"))]);
    assert_eq!(folder.output("'a b.pir' -o é"), "a b.pir|-o|é\n");
    assert_eq!(folder.output("-w 'a b.pir' -O2 --help -- x"), "a b.pir|-O2|--help|--|x\n");
    assert_eq!(
        folder.output("-O -O2 -D1 --gc-debug -R fast --gc ms2 -G -- 'a b.pir'"),
        "a b.pir\n"
    );
}

#[test]
fn a_dash_is_standard_input() {
    let folder = Folder::with(&[]);
    let mut child =
        folder.command("-").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(HELLO.as_bytes()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, b"hello\n");
}

#[test]
fn pasm_and_preprocessing() {
    let folder = Folder::with(&[("a.txt", ".macro_const N 7\nset I0, .N\nsay I0\nend\n")]);
    assert_eq!(folder.output("-a a.txt"), "7\n");
    assert!(folder.output("-E a.txt").contains("set I0, 7"));
    assert!(folder.error("b.pir").starts_with("Cannot read 'b.pir': No such file"));
}

#[test]
fn output_is_whole_or_untouched() {
    let folder = Folder::with(&[("a.pir", HELLO), ("bad.pir", "?"), ("a.pbc", "old")]);
    let output = folder.0.path().join("a.pbc");
    fs::set_permissions(&output, fs::Permissions::from_mode(0o640)).unwrap();
    folder.error("-o a.pbc bad.pir");
    assert_eq!(folder.read("a.pbc"), b"old");
    assert_eq!(folder.output("-o a.pbc a.pir"), "");
    assert_eq!(output.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(folder.output("a.pbc"), "hello\n");
    assert_eq!(folder.output("-r -o b.pbc a.pir"), "hello\n");
    assert_eq!(folder.command("-o - a.pir").output().unwrap().stdout, folder.read("b.pbc"));
    assert!(folder.error("-o ./a.pir a.pir").contains("it is the input file"));
    assert_eq!(
        folder.error("-o none/a.pbc a.pir"),
        "Cannot write 'none/a.pbc': No such file or directory\n"
    );
    for swapped in ["-o a.pir a.pbc", "--coverage a.pir a.pbc", "--coverage a.pir bad.pir"] {
        folder.error(swapped);
        assert_eq!(folder.read("a.pir"), HELLO.as_bytes());
    }
}

#[test]
fn foreign_bytecode_gives_way_and_damaged_bytecode_does_not() {
    let loads = main_sub("load_bytecode 'lib.pbc'");
    let folder = Folder::with(&[("a.pir", &loads)]);
    folder.write("a.pbc", OLD_PARROT_BYTECODE);
    folder.write("lib.pbc", OLD_PARROT_BYTECODE);
    assert!(
        folder.error("a.pbc").contains("'lib.pbc': Parrot 3.9.0 (format 12.0) wrote it, and only")
    );
    folder.write("lib.pir", announces("source").as_bytes());
    assert_eq!(folder.output("a.pbc"), "source\n");
    folder.output("-o lib.pbc lib.pir");
    let whole = folder.read("lib.pbc");
    folder.write("lib.pbc", &whole[..whole.len() - 1]);
    assert!(folder.error("a.pir").contains("damaged"));
}

#[test]
fn libraries_are_searched_in_order_and_loaded_once() {
    let loads = main_sub("load_bytecode 'x.pbc'\nload_bytecode 'x.pbc'\nload_bytecode 'x.pir'");
    let folder = Folder::with(&[
        ("a.pir", &loads),
        ("one/x.pir", &announces("one")),
        ("two/x.pir", &announces("two")),
        ("b.pir", &main_sub("load_bytecode 'config.pbc'")),
        ("one/config.pir", &announces("mine")),
        ("config.pir", &announces("stray")),
    ]);
    assert_eq!(folder.output("-L one -L two a.pir"), "one\n");
    let with_variable = |line| folder.command(line).env("PARROT_LIBRARY", "none:two").output();
    assert_eq!(with_variable("a.pir").unwrap().stdout, b"two\n");
    assert_eq!(with_variable("-L one a.pir").unwrap().stdout, b"one\n");
    assert_eq!(folder.output("-L one b.pir"), "mine\n");
    assert_eq!(folder.output("b.pir"), "");
    let missing = folder.error("-L three a.pir");
    assert!(missing.contains("couldn't find file 'x.pbc'\n  searched three/\n"), "{missing}");
}

#[test]
fn includes_and_languages() {
    let folder = Folder::with(&[
        ("src/a.pir", &main_sub(".include 'near.pir'\n.include 'far.pir'\nload_language 'tale'")),
        ("src/near.pir", "say 'near'"),
        ("inc/far.pir", "say 'far'"),
        ("langs/tale/tale.pir", ".sub '' :load\nload_bytecode 'part.pbc'\n.end"),
        ("langs/tale/library/part.pir", &announces("part")),
    ]);
    assert_eq!(folder.output("-I inc -L langs src/a.pir"), "near\nfar\npart\n");
    assert!(folder.error("-I other src/a.pir").contains("searched other"));
}

#[test]
fn the_parrot_language_shares_subs() {
    let compiler = "load_language 'parrot'\n$P0 = compreg 'parrot'";
    let library = format!(
        ".namespace ['A'; 'B']\n.sub '' :anon :load\n{compiler}\n$P0.'export'('f')\n.end\n\
         .sub f\nsay 'f'\n.end\n"
    );
    let imports = main_sub(&format!("{compiler}\n$P0.'import'('A::B')\nf()"));
    assert_eq!(Folder::with(&[("A/B.pir", &library), ("a.pir", &imports)]).output("a.pir"), "f\n");
}

#[test]
fn a_view_of_a_library_runs_nothing_and_can_be_saved() {
    let saves = main_sub("$P0 = load_bytecode 'x.pbc'\n$P0.'write_to_file'('y.pbc')\nsay $P0");
    let folder = Folder::with(&[
        ("x.pir", &announces("loaded")),
        ("a.pir", &saves),
        ("b.pir", &main_sub("load_bytecode 'y.pbc'")),
    ]);
    assert_eq!(folder.output("a.pir"), "x.pir\n");
    assert_eq!(folder.output("b.pir"), "loaded\n");
}

#[test]
fn coverage_is_written_however_the_run_ends() {
    for (ending, status) in [("noop", 0), ("exit 3", 3), ("die 'no'", 1)] {
        let body =
            format!("load_bytecode 'x.pbc'\nagain: inc $I0\nif $I0 < 3 goto again\n{ending}");
        let unused = ".sub unused\n.param int n\nload_bytecode 'config.pbc'\n.return (n)\n.end\n";
        let folder = Folder::with(&[("a.pir", &main_sub(&body)), ("x.pir", unused)]);
        assert_eq!(folder.run("--coverage c.lcov a.pir").status, Some(status));
        let lcov = String::from_utf8(folder.read("c.lcov")).unwrap();
        assert!(lcov.starts_with("SF:a.pir\nDA:2,1\nDA:3,3\nDA:4,3\nDA:5,1\n"), "{lcov}");
        assert!(lcov.ends_with("SF:x.pir\nDA:3,0\nDA:4,0\nLF:2\nLH:0\nend_of_record\n"), "{lcov}");
    }
}

#[test]
fn coverage_names_files_and_lines_that_exist() {
    let body = "$P0 = new 'OS'\n$P0.'chdir'('lib')\nload_bytecode 'x.pir'\n.line 0\nnoop\n.line 7";
    let folder = Folder::with(&[("a.pir", &main_sub(body)), ("lib/x.pir", &announces("x"))]);
    assert_eq!(folder.output("--coverage c.lcov a.pir"), "x\n");
    let lcov = String::from_utf8(folder.read("c.lcov")).unwrap();
    assert!(lcov.contains("/lib/x.pir\nDA:2,1\n") && lcov.contains("SF:a.pir\nDA:2,1\n"), "{lcov}");
    assert_eq!(lcov.matches("SF:").count(), 2);
}

#[test]
fn the_error_of_a_directive_has_its_line() {
    for directive in [
        ".loadlib 'absent'",
        ".sub f :vtable\n.end",
        ".sub f\n.const 'Absent' a = 'b'\nsay a\n.end",
    ] {
        let folder = Folder::with(&[
            ("a.pir", "\n.include 'b.pir'"),
            ("b.pir", &format!("\n\n{directive}")),
        ]);
        let line = if directive.contains(".const") { 5 } else { 3 };
        let error = folder.error("a.pir");
        assert!(error.contains(&format!("in file 'b.pir' line {line}")), "{error}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_name_of_a_folder_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let uses = main_sub(".include 'b.pir'\nload_bytecode 'x.pbc'");
    let folder = Folder::with(&[
        ("a.pir", &uses),
        ("d/a.pir", &uses),
        ("d/b.pir", "say 'b'"),
        ("d/x.pir", &announces("x")),
    ]);
    let name = std::path::Path::new(std::ffi::OsStr::from_bytes(b"caf\xE9"));
    fs::rename(folder.0.path().join("d"), folder.0.path().join(name)).unwrap();
    let searched = folder.command("-I").arg(name).arg("-L").arg(name).arg("a.pir").output();
    let beside = folder.command("").env("PARROT_LIBRARY", name).arg(name.join("a.pir")).output();
    for output in [searched.unwrap(), beside.unwrap()] {
        assert_eq!(output.stdout, b"b\nx\n", "{output:?}");
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_with_its_coverage() {
    let folder = Folder::with(&[("a.pir", &main_sub("again: say 'y'\ngoto again"))]);
    let mut command = folder.command("--coverage c.lcov a.pir");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait_with_output().unwrap().stderr, b"");
    assert!(folder.read("c.lcov").starts_with(b"SF:a.pir\n"));
}

#[test]
fn a_library_can_switch_tracing_on() {
    let folder = Folder::with(&[
        ("watch.pir", ".sub on :load\ntrace 1\n.end\n"),
        ("a.pir", &main_sub("noop\nload_bytecode 'watch.pir'\ninc $I0")),
    ]);
    let traced = folder.run("a.pir").err;
    assert!(traced.contains("inc") && !traced.contains("noop"), "{traced}");
}

#[test]
fn a_sub_that_fails_verification_throws_when_it_is_called() {
    let source = ".sub main :main\nsay 'hello'\nbad()\n.end\n.sub bad\ninc $I0\n.end\n";
    let source = pir::Source::new("a.pir", source);
    let mut program = pir::compile(&source, pir::Syntax::Pir, &pir::NoIncludes).unwrap();
    program.subs[1].registers = [0; 4];
    let folder = Folder::with(&[]);
    folder.write("a.pbc", &program.to_bytes());
    let Outcome { status, out, err } = folder.run("a.pbc");
    assert_eq!((status, &*out), (Some(1), "hello\n"));
    assert!(err.starts_with("Cannot run 'bad'") && err.contains("no register 0"), "{err}");
}

#[test]
fn tracing_statistics_and_the_heap_limit() {
    let hoards =
        "$P0 = new 'ResizablePMCArray'\nagain: $S0 = repeat 'x', 50000\npush $P0, $S0\ngoto again";
    let folder = Folder::with(&[
        ("a.pir", HELLO),
        ("b.pir", &main_sub("noop\ntrace 1\ninc $I0\ntrace 0\ndec $I0")),
        ("c.pir", &main_sub(hoards)),
    ]);
    assert!(folder.run("-t a.pir").err.starts_with("0000 say                main (a.pir:2)\n"));
    let traced = folder.run("b.pir").err;
    assert!(
        traced.contains("inc") && !traced.contains("noop") && !traced.contains("dec"),
        "{traced}"
    );
    assert!(folder.run("--stats a.pir").err.contains("collections: "));
    assert!(folder.error("--max-heap 4M c.pir").contains("memory"));
    assert_eq!(folder.run("--max-heap lots c.pir").status, Some(2));
}

#[test]
fn destroy_runs_at_any_exit_and_its_exceptions_harm_nothing() {
    let program = |ending: &str, body: &str| {
        let setup = "$P0 = newclass 'A'\n$P1 = new 'A'\n$P2 = new 'A'\nprint 'main '\n";
        let destroy = format!(".namespace ['A']\n.sub destroy :vtable\nprint 'd '\n{body}\n.end\n");
        Folder::with(&[("a.pir", &(main_sub(&format!("{setup}{ending}")) + &destroy))]).run("a.pir")
    };
    for (ending, status) in [("noop", 0), ("exit 3", 3), ("die 'late'", 1)] {
        let outcome = program(ending, "noop");
        assert_eq!((outcome.status, &*outcome.out), (Some(status), "main d d "));
    }
    let swept = "push_eh no\nagain: $P1 = new 'A'\ninc $I0\nif $I0 < 9 goto again\nsweep 1\n\
                 print 'swept '\nexit 0\nno: .get_results ($P0)\n$S0 = $P0['message']\nprint $S0";
    let outcome = program(swept, "die 'oops'");
    assert_eq!((outcome.status, outcome.out.matches('d').count()), (Some(0), 11));
    assert!(outcome.out.contains("d swept ") && !outcome.out.contains("oops"), "{outcome:?}");
    assert_eq!(outcome.err.matches("Ignored in destroy of 'A': oops\n").count(), 11);
    assert_eq!(program("noop", "exit 4").status, Some(4));
}

#[test]
fn the_profile_folds_stacks_by_the_languages_lines() {
    let busy = main_sub("$P0 = get_global ['A'], 'spin'\n$P0()")
        + ".namespace ['A']\n.sub spin\n.annotate 'file', 'a;b.nqp'\n.annotate 'line', 7
            again: inc $I0\nif $I0 < 100000000 goto again\n.end\n";
    let folder = Folder::with(&[("a.pir", &busy)]);
    assert_eq!(folder.output("--profile=stacks a.pir"), "");
    let stacks = String::from_utf8(folder.read("stacks")).unwrap();
    let wanted = "main (a.pir:3);parrot::A::spin (a::b.nqp:7) ";
    let ticks = stacks.lines().find_map(|line| line.strip_prefix(wanted)?.parse::<u32>().ok());
    assert!(ticks.is_some(), "{stacks}");
    assert!(folder.error("--profile=a.pir a.pir").contains("it is the input file"));
}

#[test]
fn the_profile_names_the_busy_sub() {
    let busy =
        main_sub("spin()") + ".sub spin\nagain: inc $I0\nif $I0 < 100000000 goto again\n.end\n";
    let report = Folder::with(&[("a.pir", &busy)]).run("--profile a.pir").err;
    assert!(report.starts_with("profile: ") && report.contains("%  spin (a.pir:"), "{report}");
}

#[test]
fn tools() {
    let class = main_sub("$P0 = subclass 'Integer', ['A'; 'B']\naddattribute $P0, 'label'");
    let folder =
        Folder::with(&[("a.pir", HELLO), ("b.pir", &main_sub("frob\nnicate")), ("c.pir", &class)]);
    assert_eq!(folder.output("check a.pir c.pir"), "");
    let errors = folder.error("check b.pir a.pir d.pir");
    assert!(["frob", "nicate", "d.pir"].iter().all(|word| errors.contains(word)), "{errors}");
    folder.write("again.pir", folder.output("dis a.pir").as_bytes());
    assert_eq!(folder.output("again.pir"), "hello\n");
    assert!(folder.output("graph a.pir main").starts_with("digraph"));
    assert!(folder.error("graph a.pir other").contains("no sub 'other'"));
    let layout = folder.output("layout 'A;B' c.pir");
    assert!(
        layout.contains("index-to-type: Integer PMC\nmark walk: 1\nindexes: 0 1\n"),
        "{layout}"
    );
    assert!(folder.error("layout Nothing").contains("Nothing"));
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let clean = "#!/usr/bin/env corella\n=pod\n\ncaf\u{e9}\n\n=cut\n\
                 .macro plan(count)\n  print '1..'\n  say .count\n.endm\n\
                 .sub main :main :load\n  .plan(1)\n  print <<'END'\nok - d\u{e9}j\u{e0}\nEND\n.end\n";
    let path = "\u{e9}t\u{e9} 1/a b.t";
    let folder = Folder::with(&[
        ("includes.pir", &format!(".include '{path}'")),
        ("loads.pir", &main_sub(&format!("load_bytecode '{path}'"))),
    ]);
    let lines = [&*format!("'{path}'"), "includes.pir", "loads.pir"];
    let (check, prove) = (format!("check '{path}'"), format!("prove -v '{path}'"));
    for text in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace("  ", "\t"),
        clean.trim_end().into(),
    ] {
        folder.write(path, text.as_bytes());
        lines
            .iter()
            .for_each(|line| assert_eq!(folder.output(line), "1..1\nok - d\u{e9}j\u{e0}\n"));
        assert_eq!(folder.output(&check), "");
        assert!(folder.output(&prove).contains("\nok - d\u{e9}j\u{e0}\nok\nAll tests successful"));
    }
    let utf16 = [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes);
    folder.write(path, &Vec::from_iter(utf16));
    fs::set_permissions(folder.0.path().join(path), fs::Permissions::from_mode(0o755)).unwrap();
    for line in lines.into_iter().chain([&*check, &prove]) {
        assert!(folder.error(line).contains("UTF-16"), "{line}");
    }
}

#[test]
fn a_mistyped_word_gets_a_suggestion() {
    let folder =
        Folder::with(&[("a.pir", HELLO), ("b.pir", &main_sub("pirnt 1")), ("chock", HELLO)]);
    for (line, hint) in [
        ("b.pir", "did you mean 'print'"),
        ("prvoe t", "did you mean 'prove'"),
        ("refrence ops", "did you mean 'reference'"),
        ("help", "did you mean '--help'"),
        ("-I lib check a.pir", "'check' goes before its options"),
        ("graph a.pir mian", "did you mean 'main'"),
        ("layout Intger", "did you mean 'Integer'"),
        ("--no-jti a.pir", "'--no-jit'"),
        ("prove --junt a", "'--junit'"),
        ("image --jsno a", "'--json'"),
        ("check --includ a b", "'--include'"),
    ] {
        let report = folder.run(line).err;
        assert!(report.contains(hint), "{line}: {report}");
    }
    assert_eq!(folder.output("chock"), "hello\n");
}

#[test]
fn the_manual_names_every_command_and_option_of_the_help() {
    let folder = Folder::with(&[]);
    let main = folder.output("--help");
    let listed = main.split_once("Commands").unwrap().1.lines().skip(1);
    let commands = listed.map_while(|line| line.split_whitespace().next());
    let general = include_str!("../docs/command-line.md");
    for command in commands.chain([""]) {
        assert!(general.contains(&format!("`corella {command}")), "{command}");
        let page = match command {
            "prove" => include_str!("../docs/testing.md"),
            "debug" => concat!(
                include_str!("../docs/command-line.md"),
                include_str!("../docs/debugging.md")
            ),
            _ => general,
        };
        let words: Vec<_> = page.split(|c: char| c != '-' && !c.is_alphanumeric()).collect();
        let help = folder.output(&format!("{command} --help"));
        for line in help.lines().map(str::trim).filter(|line| line.starts_with('-')) {
            let mut names = line.split("  ").next().unwrap().split([',', ' ', '[']);
            let is_documented = names.any(|name| name.starts_with('-') && words.contains(&name));
            assert!(is_documented, "corella {command} {line}");
        }
    }
}

#[test]
fn bash_completes_commands_options_and_files() {
    let folder = Folder::with(&[("program one.pir", HELLO), ("demo.pir", HELLO)]);
    folder.write("script", folder.output("completions bash").as_bytes());
    let driver = r#"source ./script; COMP_WORDS=(corella "$@"); COMP_CWORD=$#
        _corella corella "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
        IFS='|'; printf %s "${COMPREPLY[*]}""#;
    // Where nothing is offered, bash offers files.
    for (line, offered) in [
        ("pro", "program one.pir|prove"),
        ("--no", "--no-cache|--no-jit"),
        ("--pb", ""),
        ("-w de", ""),
        ("-o prog", "program one.pir"),
        ("prove --ju", "--junit"),
        ("prove ''", ""),
        ("prove --state fai", "failed"),
        ("image a --d", "--dot|--diff"),
        ("reference ''", "ops|types"),
    ] {
        let mut bash = Command::new("bash");
        bash.args(["-c", driver, "bash"]).args(shlex::split(line).unwrap());
        let output = bash.current_dir(folder.0.path()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), offered, "{line}");
    }
}

#[test]
fn completions_and_the_manual_page_cover_every_command() {
    let folder = Folder::with(&[]);
    let help = folder.output("--help");
    let listed = help.split_once("Commands").unwrap().1.lines().skip(1);
    let [zsh, fish, page] =
        ["completions zsh", "completions fish", "manual"].map(|line| folder.output(line));
    for command in listed.map_while(|line| line.split_whitespace().next()) {
        assert!(zsh.contains(&format!("({command})\n")), "{command}");
        assert!(fish.contains(&format!("using_subcommand {command}\"")), "{command}");
        assert!(page.contains(&format!(".SH \"CORELLA {}\"", command.to_uppercase())), "{command}");
    }
    assert!(zsh.starts_with("#compdef corella\n") && zsh.contains("'--junit=["));
    assert!(fish.contains("-l junit") && !fish.contains("runcore"));
    assert!(page.contains(r"\-\-junit") && page.contains("CORELLA_CACHE_SIZE"));
}

#[test]
fn the_reference_is_current() {
    for topic in ["ops", "types"] {
        let page = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("docs/{topic}.md"));
        assert!(
            Folder::with(&[]).output(&format!("reference {topic}"))
                == fs::read_to_string(page).unwrap(),
            "run: cargo run -- reference {topic} > docs/{topic}.md"
        );
    }
}
