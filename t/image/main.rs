//! Images that pass between processes, and `corella image`.

mod changes;
mod core_types;
mod files;
mod released;

use serde_json::json;
use std::process::Command;
use tempfile::TempDir;

/// A closure that adds 5, frozen in format version 1. It must thaw in every release.
const GOLDEN_CLOSURE: &[u8] = include_bytes!("closure-version-1.image");

const ADDER: &str = "
.sub adder
    .param pmc n
    .lex 'n', n
    .const 'Sub' add = 'add'
    $P0 = newclosure add
    .return ($P0)
.end
.sub add :outer(adder) :anon
    .param int x
    $P0 = find_lex 'n'
    $I0 = $P0
    x += $I0
    .return (x)
.end
";

const FARM: &str = r#"
    $P0 = newclass 'Goat'
    addattribute $P0, 'herd'
    $P1 = new 'Goat'
    $P0 = new 'Hash'
    setattribute $P1, 'herd', $P0
    $P0['leader'] = $P1
    $P0["a \"b\" &lt; \\N\n"] = 2.5
"#;

struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        Folder(TempDir::new().unwrap())
    }

    /// What the command prints, on standard output if it succeeds and standard error if not.
    fn corella(&self, args: &[&str]) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
        let ran = command.args(args).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if ran.status.success() { Ok(text(ran.stdout)) } else { Err(text(ran.stderr)) }
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn run(&self, main: &str, subs: &str) -> Result<String, String> {
        self.write(
            "program.pir",
            format!("{subs}\n.namespace []\n.sub main :main\n{main}\n.end\n").as_bytes(),
        );
        self.corella(&["program.pir"])
    }

    /// Saves the `$P0` that `build` leaves.
    fn freeze(&self, build: &str, subs: &str) {
        let save =
            "$S0 = freeze $P0\n$P9 = new 'FileHandle'\n$P9.'open'('saved', 'wb')\nprint $P9, $S0";
        self.run(&format!("{build}\n{save}\n$P9.'close'()"), subs).unwrap();
    }

    /// Runs `then` with the saved graph in `$P0`.
    fn thaw(&self, then: &str, subs: &str) -> Result<String, String> {
        let load = "$P9 = new 'FileHandle'\n$P9.'open'('saved', 'rb')\n$S0 = $P9.'readall'()";
        self.run(&format!("{load}\n$P0 = thaw $S0\n{then}"), subs)
    }
}

#[test]
fn a_closure_binds_only_to_the_same_code() {
    let folder = Folder::new();
    folder.freeze("$P0 = adder(5)", ADDER);
    let call = |subs: &str| folder.thaw("$I0 = $P0(1)\nsay $I0", subs);
    assert_eq!(call(&format!(".sub first\nsay 'wrong'\n.end\n{ADDER}")).unwrap(), "6\n");
    for other in ["", &ADDER.replace("+=", "-="), &format!(".namespace ['Other']{ADDER}")] {
        assert!(
            call(other)
                .unwrap_err()
                .contains("the sub 'add' is not loaded, or its code has changed")
        );
    }
    let changed_outer = ADDER.replace(".lex 'n', n", ".lex 'n', n\n.lex 'm', $P5");
    assert!(call(&changed_outer).unwrap_err().contains("the sub 'adder'"));
}

#[test]
fn the_golden_closure_still_thaws() {
    let folder = Folder::new();
    folder.write("saved", GOLDEN_CLOSURE);
    assert_eq!(folder.thaw("$I0 = $P0(1)\nsay $I0", ADDER).unwrap(), "6\n");
}

#[test]
fn a_class_that_thaw_makes_takes_its_namespaces_subs() {
    let folder = Folder::new();
    folder.freeze(FARM, "");
    let subs = ".namespace ['Goat']\n.sub bleat :method\nsay 'meh'\n.end\n\
        .sub thawfinish :vtable :method\n.param pmc info\nsay 'awake'\n.end";
    assert_eq!(folder.thaw("$P1 = $P0['leader']\n$P1.'bleat'()", subs).unwrap(), "awake\nmeh\n");
}

#[test]
fn an_image_is_shown_without_its_program() {
    let folder = Folder::new();
    folder.freeze(FARM, "");
    let summary = folder.corella(&["image", "saved"]).unwrap();
    assert!(summary.contains("objects  3, 1 of them shared"), "{summary}");
    assert!(summary.contains("1            5  Float\n"), "{summary}");
    assert!(summary.ends_with("class Goat\n  herd: PMC\n"), "{summary}");

    let shown = folder.corella(&["image", "--json", "saved"]).unwrap();
    let shown: serde_json::Value = serde_json::from_str(&shown).unwrap();
    let entries = json!({"leader": {"ref": 1}, "a \"b\" &lt; \\N\n": 2.5});
    assert_eq!(shown["objects"][0]["attributes"]["table"]["entries"], entries);
    assert_eq!(
        shown["objects"][1],
        json!({"id": 1, "class": "Goat", "attributes": {"herd": {"ref": 0}}})
    );

    let dot = folder.corella(&["image", "--dot", "saved"]).unwrap();
    assert!(dot.contains(r#"o0 [label="Hash\l['a \"b\" &amp;lt; \\N\\n'] = 2.5\l"#), "{dot}");
    assert!(dot.contains(r#"o1 -> o0 [label="herd"];"#), "{dot}");
}

#[test]
fn a_file_that_is_no_image_is_refused() {
    let folder = Folder::new();
    folder.write("notes.txt", b"hay\n");
    let refusal = folder.corella(&["image", "notes.txt"]).unwrap_err();
    assert_eq!(refusal, "corella image: notes.txt: this is not a Corella freeze image\n");
}

#[test]
fn a_damaged_closure_is_refused_or_can_be_called() {
    let folder = Folder::new();
    let mut tries = String::new();
    for (at, change) in (0..GOLDEN_CLOSURE.len() - 4).flat_map(|at| [1, 2, 0x98].map(|by| (at, by)))
    {
        let mut image = GOLDEN_CLOSURE.to_vec();
        image[at] ^= change;
        let (covered, checksum) = image.split_last_chunk_mut().unwrap();
        *checksum = crc32fast::hash(covered).to_le_bytes();
        let text = String::from_iter(image.iter().map(|byte| format!("\\x{byte:02x}")));
        tries += &format!("attempt(binary:\"{text}\")\n");
    }
    let attempt = ".sub attempt\n.param string image\npush_eh refused\n$P0 = thaw image\n$P0(1)\n\
        .return ()\nrefused:\n.get_results ($P0)\nfinalize $P0\n.end";
    assert_eq!(
        folder.run(&(tries + "say 'done'"), &format!("{ADDER}{attempt}")).unwrap(),
        "done\n"
    );
}
