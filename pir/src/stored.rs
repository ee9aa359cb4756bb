//! Objects that a program carries in a freeze image: the results of its `:immediate` subs.
//!
//! They need no form of their own. One new `:immediate` sub thaws the image, and for each object
//! another picks it out, so that the listing, the editor and `merge` treat them as any code.

use crate::*;

/// One of the objects in an image.
pub struct StoredObject {
    /// The constant that is to give it.
    pub constant: ConstantId,
    /// Its key in the root of the image: an int or a string.
    pub key: Operand,
    /// That of the sub whose result it is. The fingerprints of the subs that use it hold this.
    pub name: StringId,
}

impl Program {
    /// Makes constants give the objects of an image, which is thawed when the program is loaded.
    /// `shared` has the subs that the image refers to by their positions.
    pub fn store_objects(&mut self, image: Vec<u8>, shared: &[SubId], objects: Vec<StoredObject>) {
        let pmc = |index| Operand::from(Register { kind: Kind::Pmc, index });
        let returns = || op("return_values", [Operand::List([pmc(0).into()].into())]);
        let image = self.add_text(Text { encoding: Encoding::Binary, bytes: image.into() });
        let array = self.add_text("ResizablePMCArray".into());
        let mut code = vec![op("new", [pmc(0), array.into()])];
        for &sub in shared {
            code.push(op("push", [pmc(0), self.add_constant(sub).into()]));
        }
        code.extend([op("thaw", [pmc(0), image.into(), pmc(0)]), returns()]);
        let name = self.add_text("(stored objects)".into());
        let root = self.add_immediate(name, code);
        let root = self.add_constant(root);
        for StoredObject { constant, key, name } in objects {
            let pick = op("set", [pmc(0), root.into(), Operand::Key([key].into())]);
            self[constant] = Constant::Sub(self.add_immediate(name, vec![pick, returns()]));
        }
    }

    fn add_text(&mut self, text: Text) -> StringId {
        self.strings.push(text);
        StringId(self.strings.len() as u32 - 1)
    }

    fn add_constant(&mut self, sub: SubId) -> ConstantId {
        self.constants.push(Constant::Sub(sub));
        ConstantId(self.constants.len() as u32 - 1)
    }

    fn add_immediate(&mut self, name: StringId, code: Vec<Instruction>) -> SubId {
        let id = SubId(self.subs.len() as u32);
        let subid = self.add_text(format!("(stored {})", id.0).as_str().into());
        let flags = SubFlags { anon: true, immediate: true, ..SubFlags::default() };
        let (registers, code) = ([0, 0, 0, 1], code.into());
        self.subs.push(Sub { name, subid, flags, registers, code, ..Sub::default() });
        id
    }
}

fn op<const N: usize>(name: &str, operands: [Operand; N]) -> Instruction {
    Instruction::new(name, operands).expect("the op table has this row")
}
