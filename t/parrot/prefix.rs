//! `corella prefix` and the commands that it sets up, from a mock of an installed Parrot.

use crate::writer::{MACHINES, Packfile, Sub, sub};
use crate::*;
use std::fs;

/// It has to be quoted in a shell and in Perl.
const PREFIX: &str = "it's here";

/// Parrot's bytecode, with one sub that prints `text` when it is loaded or run.
fn bytecode(text: &str) -> Vec<u8> {
    let mut file = Packfile::default();
    file.sub(
        Sub { flags: 0x28, ..sub(text) },
        &format!("say_sc '{text}; set_returns_pc; returncc"),
    );
    file.to_bytes(MACHINES[0])
}

fn mock_installation() -> Folder {
    let mut echo = Packfile::default();
    echo.sub(sub("main"), "get_params_pc 2=0; pop_s_p 0 0; say_s 0; set_returns_pc; returncc");
    let executable = [b"\x7fELF \xFEPBC no", &echo.to_bytes(MACHINES[0])[..], b"more"].concat();
    Folder::with(&[
        ("old/bin/parrot", b"\x7fELF"),
        ("old/bin/winxed", &executable),
        ("old/bin/parrot-nqp", &executable),
        ("old/bin/parrot-ops2c", &executable),
        ("old/lib/parrot/8.2.0/library/Deep/Lib.pbc", &bytecode("library")),
        ("old/lib/parrot/8.2.0/library/config.pbc", &bytecode("stale")),
        ("old/lib/parrot/8.2.0/languages/toy/toy.pbc", &bytecode("language")),
        ("old/lib/parrot/8.2.0/languages/toy/dynext/toy.so", b"\x7fELF"),
        ("old/lib/parrot/8.2.0/include/answer.pasm", b".macro_const ANSWER 42\n"),
        ("old/lib/parrot/8.2.0/tools/build/pmc2c.pl", b"print 'translated';"),
        (
            "uses.pir",
            b".include 'answer.pasm'
            .sub main :main
                load_bytecode 'Deep/Lib.pbc'
                load_language 'toy'
                load_bytecode 'config.pbc'
                $P0 = _config()
                $S0 = $P0['test_prog']
                print $S0
                say .ANSWER
            .end",
        ),
    ])
}

const USES_OUTPUT: &str = "library\nlanguage\nparrot42\n";

impl Folder {
    /// Runs a line of shell with the prefix first on `PATH`.
    fn in_prefix(&self, line: &str) -> Result<String, String> {
        self.shell(&format!("PATH=\"$PWD/{PREFIX}/bin:$PATH\"; {line}"))
    }
}

/// One test, since setting up a prefix copies the whole executable.
#[test]
fn a_prefix_serves_parrots_commands_and_libraries() {
    let folder = mock_installation();
    let root = folder.0.path().canonicalize().unwrap();
    let prefix = root.join(PREFIX).display().to_string();
    let report = folder.shell(&format!("PATH=old/bin \"$CORELLA\" prefix \"{PREFIX}\"")).unwrap();
    let export = report.lines().last().unwrap();
    fs::rename(root.join("old"), root.join("gone")).unwrap();
    assert_eq!(folder.shell(&format!("{export}; parrot uses.pir")).unwrap(), USES_OUTPUT);
    assert!(!root.join(PREFIX).join("lib/corella/languages/toy/dynext/toy.so").exists());

    let output = |line: &str| folder.in_prefix(line).unwrap();
    assert_eq!(output("winxed -c 'a b'; parrot-nqp --target=pir"), "a b\n--target=pir\n");
    assert_eq!(output("winxed"), format!("{prefix}/bin/winxed\n"));
    assert!(output("parrot -V").starts_with("This is Parrot version 8.2.0 "));
    assert_eq!(output("parrot --runtime-prefix"), format!("{prefix}\n"));
    assert_eq!(output("cp uses.pir check; parrot check"), USES_OUTPUT);
    assert_eq!(output(&format!("PARROT_RUNTIME=\"{PREFIX}\" \"$CORELLA\" uses.pir")), USES_OUTPUT);

    assert_eq!(output("parrot_config bindir"), format!("{prefix}/bin\n"));
    assert_eq!(output("parrot_config MAJOR x"), "MAJOR => '8'\n no such key: 'x'\n");
    assert!(output("parrot_config --dump").contains("\nrm_f => 'rm -f'\n"));
    output("test -f \"$(parrot_config libdir)$(parrot_config versiondir)/library/Deep/Lib.pbc\"");
    let module = root.join(PREFIX).join("lib/corella/tools/lib/Parrot/Config/Generated.pm");
    assert!(fs::read_to_string(module).unwrap().contains("/it\\'s here/bin',\n"));

    output("parrot -o a.pbc uses.pir && pbc_merge -o all.pbc a.pbc");
    assert!(output("pbc_disassemble -b all.pbc").contains("load_language"));
    assert!(output("pbc_disassemble -h < all.pbc").contains("): Deep/Lib.pbc\n"));
    assert_eq!(output("pbc_to_exe all.pbc --install && ./installable_all"), USES_OUTPUT);

    let refusal = "compiles C against the internals of Parrot";
    assert!(folder.in_prefix("parrot-ops2c --dynamic x.ops").unwrap_err().contains(refusal));
    for file in ["lib/corella/tools/build/pmc2c.pl", "include/corella/parrot/parrot.h"] {
        assert!(fs::read_to_string(root.join(PREFIX).join(file)).unwrap().contains(refusal));
    }

    // A project may install its own command over one of the prefix's.
    let bin = format!("\"{PREFIX}\"/bin");
    assert_eq!(output(&format!("echo 'echo own' > {bin}/winxed; parrot uses.pir")), USES_OUTPUT);
    output(&format!("touch {bin}/mine; \"$CORELLA\" prefix --from gone \"{PREFIX}\""));
    assert_eq!(output(&format!("test -f {bin}/mine && winxed again")), "again\n");
}

#[test]
fn a_prefix_replaces_nothing_in_a_folder_that_is_not_one() {
    let folder = mock_installation();
    let error = folder.corella("prefix --from old old").unwrap_err();
    assert!(error.contains("it would replace") && error.contains("old/bin/parrot"), "{error}");
    assert_eq!(fs::read(folder.0.path().join("old/bin/parrot")).unwrap(), b"\x7fELF");
    assert!(!folder.0.path().join("old/lib/corella").exists());
}

#[test]
fn a_missing_or_older_parrot_is_named_and_nothing_is_written() {
    let old = b"\xFEPBC\r\n\x1A\n\x08\0\0\x03\x09\0\x0C\0\0\0 and so on";
    let folder = Folder::with(&[("old/lib/3.9.0/library/PGE.pbc", old)]);
    assert!(folder.corella("prefix --from . new").unwrap_err().contains("No Parrot is installed"));
    assert!(folder.shell("PATH=. \"$CORELLA\" prefix new").unwrap_err().contains("--from"));
    let error = folder.corella("prefix --from old new").unwrap_err();
    assert!(error.contains("PGE.pbc': it is not bytecode of Parrot 8.2"), "{error}");
    assert!(!folder.0.path().join("new").exists());
}

#[test]
fn parrots_forms_of_options_are_taken() {
    let echo = b".sub main\n.param pmc words\n$S0 = join ' ', words\nsay $S0\n.end";
    let folder = Folder::with(&[("e.pir", echo), ("add", echo)]);
    let options = "-O 2 -Op -Ot -wO1 -da -Dff -D 0x1 --optimize 1 -t 0 --trace=0x0 --numthreads 2";
    assert_eq!(folder.corella(&format!("{options} e.pir -O 2 x")).unwrap(), "e.pir -O 2 x\n");
    assert_eq!(folder.corella("-D add 1").unwrap(), "add 1\n");
    for trace in ["-t 1", "-t0x1", "--trace=f"] {
        let printed = folder.shell(&format!("\"$CORELLA\" {trace} e.pir 2>&1")).unwrap();
        assert!(printed.contains("main (e.pir:4)"), "{printed}");
    }
}

#[test]
fn a_file_may_be_named_by_its_place_in_parrots_tree() {
    let program = b".include 'runtime/parrot/include/stat.pasm'
        .sub main
            load_bytecode 'runtime/parrot/library/String/Utils.pbc'
            load_bytecode 'compilers/own.pbc'
            say .STAT_ISDIR
        .end";
    let folder = Folder::with(&[("a.pir", program), ("tree/compilers/own.pbc", &bytecode("own"))]);
    assert_eq!(folder.shell("PARROT_RUNTIME=tree \"$CORELLA\" a.pir").unwrap(), "own\n2\n");
}
