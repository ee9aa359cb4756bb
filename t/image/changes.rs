//! Images that a program thaws after it has changed.

use crate::{ADDER, Folder};

const GOAT: &str = "
    $P0 = newclass ['Farm'; 'Goat']
    addattribute $P0, 'years'
    addattribute $P0, 'bell'
    addattribute $P0, 'pounds'
    $P0 = new $P0
    $P1 = box 4
    setattribute $P0, 'years', $P1
    $P1 = get_global 'ring'
    setattribute $P0, 'bell', $P1
    $P1 = box '110 lb'
    setattribute $P0, 'pounds', $P1
";

impl Folder {
    /// Runs `then` with the saved graph in `$P0`. `options` are calls on the codec in `$P9`.
    fn load(
        &self,
        before: &str,
        options: &[&str],
        then: &str,
        subs: &str,
    ) -> Result<String, String> {
        let options = String::from_iter(options.iter().map(|call| format!("$P9.{call}\n")));
        let load = format!("$P9 = new 'ImageCodec'\n{options}$P0 = $P9.'load'('saved')");
        self.run(&format!("{before}\n{load}\n{then}"), subs)
    }
}

#[test]
fn each_error_names_the_option_that_mends_it() {
    let folder = Folder::new();
    folder.freeze(GOAT, ".sub ring\n.end");
    let doe = "$P0 = newclass 'Doe'\naddattribute $P0, 'age'\n\
        $P0.'add_attribute'('kilos', 'Integer')\n$P8 = get_global 'halve'";
    let halve = ".sub halve\n.param int pounds\npounds /= 2\n.return (pounds)\n.end";
    let show = "$S0 = typeof $P0\nsay $S0\n$P1 = getattribute $P0, 'age'\nsay $P1\n\
        $P1 = getattribute $P0, 'kilos'\nsay $P1";
    let mut options = vec!["'rename_class'('Farm;Goat', 'Doe')"];
    for (advice, option) in [
        (
            "rename_attribute('Farm;Goat', 'years', NEW)",
            "'rename_attribute'('Farm;Goat', 'years', 'age')",
        ),
        ("drop_attribute('Farm;Goat', 'bell')", "'drop_attribute'('Doe', 'bell')"),
        (
            "rename_attribute('Farm;Goat', 'pounds', NEW)",
            "'rename_attribute'('Doe', 'pounds', 'kilos')",
        ),
        ("convert('Farm;Goat', 'pounds', CONVERTER)", "'convert'('Farm;Goat', 'pounds', $P8)"),
    ] {
        let error = folder.load(doe, &options, show, halve).unwrap_err();
        assert!(error.contains(advice), "{error}");
        options.push(option);
    }
    assert_eq!(folder.load(doe, &options, show, halve).unwrap(), "Doe\n4\n55\n");
}

#[test]
fn a_changed_closure_binds_by_its_name() {
    let folder = Folder::new();
    let farm = |subs: &str| format!(".namespace ['Farm']{subs}");
    folder.freeze("$P0 = get_global ['Farm'], 'adder'\n$P0 = $P0(5)", &farm(ADDER));
    let call =
        |options: &[&str], subs: &str| folder.load("", options, "$I0 = $P0(2)\nsay $I0", subs);
    let changed =
        farm(&ADDER.replace("+=", "*=").replace(".lex 'n', n", ".lex 'm', $P5\n.lex 'n', n"));
    let both = ["'bind_sub'('Farm;add')", "'bind_sub'('Farm;adder')"];
    assert!(call(&[], &changed).unwrap_err().contains("bind_sub('Farm;add', NAME)"));
    assert!(call(&both[..1], &changed).unwrap_err().contains("bind_sub('Farm;adder', NAME)"));
    assert_eq!(call(&both, &changed).unwrap(), "10\n");
    assert!(call(&both, ADDER).unwrap_err().contains("no sub called 'Farm;add' is loaded"));
    let moved = ["'bind_sub'('Farm;add', 'add')", "'bind_sub'('Farm;adder', 'adder')"];
    assert_eq!(call(&moved, ADDER).unwrap(), "7\n");
}

#[test]
fn a_closure_of_version_1_binds_by_its_name_too() {
    let folder = Folder::new();
    folder.write("saved", crate::GOLDEN_CLOSURE);
    let changed = ADDER.replace("+=", "*=");
    let called = folder.load("", &["'bind_sub'('add')"], "$I0 = $P0(2)\nsay $I0", &changed);
    assert_eq!(called.unwrap(), "10\n");
}
