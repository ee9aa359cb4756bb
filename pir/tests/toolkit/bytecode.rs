//! The bytecode file and the verifier.

use crate::*;

/// Gives altered bytes the checksum that they would have been written with.
pub fn reseal(bytes: &mut [u8]) {
    let checksum = crc32fast::hash(&bytes[16..]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
}

#[test]
fn load_errors_tell_the_cause() {
    let good = sample().to_bytes();
    let altered = |change: &dyn Fn(&mut Vec<u8>)| {
        let mut bytes = good.clone();
        change(&mut bytes);
        Program::from_bytes(&bytes).unwrap_err()
    };
    assert_eq!(Program::from_bytes(b".sub main"), Err(LoadError::NotBytecode));
    assert!(matches!(altered(&|bytes| bytes[1] = b'P'), LoadError::ParrotVersion(_)));
    assert_eq!(altered(&|bytes| bytes[8] = 99), LoadError::OtherVersion(99));
    assert_eq!(altered(&|bytes| bytes[100] ^= 1), LoadError::Damaged);
    let unknown = altered(&|bytes| {
        bytes[18] = b'?';
        reseal(bytes);
    });
    assert!(matches!(&unknown, LoadError::UnknownOp(op) if op.starts_with('?')));
    assert!(unknown.is_foreign() && unknown.to_string().contains("recompile"));
    for length in 4..good.len() {
        assert_eq!(Program::from_bytes(&good[..length]), Err(LoadError::Damaged));
    }
}

#[test]
fn the_verifier_refuses_each_kind_of_fault() {
    fn first(program: &mut Program, name: &str, operands: Vec<Operand>) {
        let location = Location::default();
        let instruction =
            Instruction { op: Op::named(name)[0], operands: operands.into(), location };
        program.subs[0].code.insert(0, instruction);
    }
    fn list(value: Operand) -> Operand {
        Operand::List([value.into()].into())
    }
    const FAR: u32 = 1_000_000_000;
    const STRAY: Register = Register { kind: Kind::Int, index: FAR };
    type Break = fn(&mut Program);
    let faults: &[(Break, &str)] = &[
        (|p| p.files.clear(), "names no file"),
        (|p| p.strings[0].bytes = [0xFF].into(), "not valid in its encoding"),
        (|p| p.strings[0] = Text { encoding: Encoding::Ucs2, .."😀".into() }, "not valid"),
        (|p| p.libraries.push(StringId(FAR)), "no string"),
        (|p| p.constants.push(Constant::Sub(SubId(FAR))), "no sub"),
        (|p| p.subs[0].method = Some(StringId(FAR)), "no string"),
        (|p| p.subs[0].outer = Some(SubId(1)), "outer sub must come before"),
        (|p| p.subs[0].registers[0] = FAR, "too many registers"),
        (|p| p.subs[0].lexicals[0].register = STRAY, "no register"),
        (|p| p.subs[0].annotations.reverse(), "out of order"),
        (|p| p.subs[0].code[0].location.file = FAR, "no file"),
        (|p| _ = p.subs[0].code.pop(), "run off the end"),
        (|p| first(p, "exit", vec![]), "do not fit"),
        (|p| first(p, "exit", vec![Operand::Num(1.0)]), "do not fit"),
        (|p| first(p, "count_eh", vec![Operand::Int(1)]), "do not fit"),
        (|p| first(p, "exit", vec![STRAY.into()]), "no register"),
        (|p| first(p, "branch", vec![Operand::Label(FAR)]), "no instruction"),
        (|p| first(p, "throw", vec![ConstantId(FAR).into()]), "no constant"),
        (|p| first(p, "throw", vec![Operand::Key([Operand::Label(0)].into())]), "can hold only"),
        (|p| first(p, "set_args", vec![list(STRAY.into())]), "no register"),
        (|p| first(p, "get_params", vec![list(Operand::Int(1))]), "only a register"),
        (|p| first(p, "yield", vec![]), "only a coroutine"),
    ];
    let good = sample();
    for (damage, wanted) in faults {
        let mut program = good.clone();
        damage(&mut program);
        let error = program.verify().expect_err(wanted);
        assert!(error.message.contains(wanted), "{error} should say {wanted}");
        assert!(Program::from_bytes(&program.to_bytes()).is_err());
        if let Ok(lazy) = Program::from_bytes_lazily(program.to_bytes()) {
            assert!(lazy.subs[0].code.read_once().is_err());
            assert_eq!(lazy.subs[0].code[0].name(), "die", "{wanted}");
        }
        assert!(disassemble(&program).starts_with("# The program is not valid"));
    }
}

#[test]
fn a_file_of_version_2_loads() {
    let old = include_bytes!("golden/version_2.pbc");
    assert_eq!(old[8], 2);
    let source = Source::new("subs.pir", include_str!("golden/subs.pir"));
    let program = compile(&source, Syntax::Pir, &NoIncludes).unwrap();
    assert_eq!(Program::from_bytes(old), Ok(program));
}

#[test]
fn a_sub_is_read_only_when_it_is_used() {
    let mut program = pir(".sub bad\n.lex 'x', $P0\n.end\n.sub good :load\nsay 'é'\n.end");
    program.subs[0].lexicals[0].register.index = 99;
    let lazy = Program::from_bytes_lazily(program.to_bytes()).unwrap();
    assert_eq!(Vec::from_iter(lazy.entry_points()), [(SubId(1), &program.subs[1])]);
    assert_eq!(lazy.heading(SubId(0), &mut Sub::default()).name, program.subs[0].name);
    for id in (0..program.strings.len() as u32).map(StringId) {
        assert_eq!(lazy.text(id), (&program[id]).into());
    }
    assert!(lazy.subs[0].lexicals.is_empty());
    assert!(matches!(lazy.try_to_bytes(), Err(LoadError::Invalid(_))));
}
