//! Images in files and pipes, and the parts and differences that `corella image` shows.

use crate::{FARM, Folder};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

/// Saves ever newer arrays, in which every element is the same.
const SAVER: &str = "
.sub main
    $P0 = new 'ImageCodec'
    $P1 = new 'FixedIntegerArray', 100000
    $P2 = getstdout
    $I0 = 1000000
  again:
    $P1.'fill'($I0)
    $P0.'save'('saved', $P1)
    say $I0
    $P2.'flush'()
    inc $I0
    goto again
.end";

#[test]
fn a_kill_at_any_moment_leaves_a_whole_image() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(18));
    folder.write("saver.pir", SAVER.as_bytes());
    let engine = corella::Engine::new();
    for round in 0..12 {
        let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
        command.arg("saver.pir").current_dir(&folder.0).stdout(Stdio::piped());
        let mut saver = command.spawn().unwrap();
        let mut saved = BufReader::new(saver.stdout.take().unwrap()).lines().map(Result::unwrap);
        let first = saved.next().unwrap();
        if round == 0 {
            // A file with a second name must be replaced as surely.
            std::fs::hard_link(folder.0.path().join("saved"), folder.0.path().join("link"))
                .unwrap();
        }
        std::thread::sleep(Duration::from_micros(random.u64(..20_000)));
        saver.kill().unwrap();
        saver.wait().unwrap();
        let last: i64 = saved.last().unwrap_or(first).parse().unwrap();
        let graph = engine.load_image(folder.0.path().join("saved"), &Default::default()).unwrap();
        let ends = [0, 99_999].map(|at| engine.get::<i64>(&graph, at).unwrap());
        assert!(ends == [last; 2] || ends == [last + 1; 2], "{ends:?} after {last}");
    }
}

#[test]
fn a_save_that_fails_keeps_the_old_file() {
    let folder = Folder::new();
    folder.write("saved", b"old");
    let save = |path| format!("$P0 = getstdin\n$P1 = new 'ImageCodec'\n$P1.'save'('{path}', $P0)");
    assert!(folder.run(&save("saved"), "").unwrap_err().contains("FileHandle at root: it is open"));
    assert!(folder.run(&save("none/saved"), "").unwrap_err().contains("Cannot write 'none/saved'"));
    assert_eq!(std::fs::read(folder.0.path().join("saved")).unwrap(), b"old");
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 2);
}

#[test]
fn images_and_lines_follow_each_other_in_a_file_or_a_pipe() {
    let folder = Folder::new();
    let open = |path, mode| {
        format!("$P0 = new 'ImageCodec'\n$P1 = new 'FileHandle'\n$P1.'open'('{path}', '{mode}')")
    };
    let write = "$S0 = repeat 'x', 200000\n$P0.'write'($P1, $S0)\n$P0.'write'($P1, 7)\n\
        print $P1, \"a line\\n\"\n$P0.'write'($P1, 'last')";
    folder.run(&format!("{}\n{write}", open("saved", "w")), "").unwrap();
    let read = "$S0 = $P0.'read'($P1)\n$I0 = length $S0\nsay $I0\n$I0 = $P0.'read'($P1)\nsay $I0\n\
        $S0 = $P1.'readline'()\nprint $S0\n$S0 = $P0.'read'($P1)\nsay $S0\n\
        $S0 = $P0.'read'($P1, 'end')\nsay $S0";
    let with_tasks = "$P5 = get_global 'idle'\nschedule $P5\n";
    for (before, path, mode) in
        [("", "saved", "r"), ("", "cat saved", "rp"), (with_tasks, "cat saved", "rp")]
    {
        let printed =
            folder.run(&format!("{before}{}\n{read}", open(path, mode)), ".sub idle\n.end");
        assert_eq!(printed.unwrap(), "200000\n7\na line\nlast\nend\n", "{before}{path}");
    }
    let load = "$P0 = new 'ImageCodec'\n$P0.'load'('saved')";
    assert!(folder.run(load, "").unwrap_err().contains("or others follow it"));
    assert!(folder.corella(&["image", "saved"]).unwrap_err().contains("--nth"));
    assert!(
        folder.corella(&["image", "--nth", "2", "saved"]).unwrap().contains("root     Integer")
    );
}

#[test]
fn a_path_selects_a_part() {
    let folder = Folder::new();
    folder.freeze(&format!("{FARM}\n$P2 = split ' ', 'oat rye'\n$P0['feed'] = $P2"), "");
    let shown = folder.corella(&["image", "--json", "--path", "['leader'].herd['feed']", "saved"]);
    let shown: serde_json::Value = serde_json::from_str(&shown.unwrap()).unwrap();
    let only = serde_json::json!([
        {"id": 0, "class": "ResizableStringArray", "attributes": {"items": ["oat", "rye"]}}
    ]);
    assert_eq!(shown["objects"], only);
    assert_eq!(
        folder.corella(&["image", "--path", "root['leader'].her", "saved"]).unwrap_err(),
        "corella image: saved: there is nothing at root['leader'].her: root['leader'] has .herd\n"
    );
}

#[test]
fn the_differences_are_listed_by_their_paths() {
    let folder = Folder::new();
    let save = |name: &str, more: &str| {
        let save = format!("$P9 = new 'ImageCodec'\n$P9.'save'('{name}', $P0)");
        folder.run(&format!("{FARM}\n$P2 = new 'Undef'\n{more}\n{save}"), "").unwrap();
    };
    save("old", "$P0['age'] = 4\n$P0['gone'] = 'hay'\n$P0['a'] = $P2\n$P0['b'] = $P2");
    save("reordered", "$P0['a'] = $P2\n$P0['b'] = $P2\n$P0['gone'] = 'hay'\n$P0['age'] = 4");
    save(
        "new",
        "$P0['age'] = 4.5\n$P0['a'] = $P2\n$P2 = clone $P2\n$P0['b'] = $P2\n$P0[\"new\\n\"] = 1",
    );
    let diff = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
        let ran = command.arg("image").args(arguments).current_dir(&folder.0).output().unwrap();
        (ran.status.code().unwrap(), String::from_utf8(ran.stdout).unwrap())
    };
    let age = "root['age']: Integer 4 -> Float 4.5\n";
    let others = "root['gone']: removed String 'hay'\n\
        root['b']: no longer the same object as root['a']\nroot['new\\n']: added Integer 1\n";
    assert_eq!(diff(&["old", "--diff", "new"]), (1, format!("{age}{others}")));
    assert_eq!(diff(&["old", "--diff", "new", "--path", "['age']"]), (1, age.into()));
    assert_eq!(diff(&["old", "--diff", "reordered"]), (0, String::new()));
    assert_eq!(diff(&["old", "--diff", "none"]), (2, String::new()));
}
