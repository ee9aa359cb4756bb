//! The numbers of Parrot's core types.

/// In the order of their numbers.
const NAMES: &str = "\
    default Null Env Key UnManagedStruct ManagedStruct Exception ParrotLibrary ParrotInterpreter \
    LexPad Timer Pointer Sub Coroutine EventHandler Continuation ExceptionHandler NCI BigInt \
    BigNum Complex FixedIntegerArray ResizableIntegerArray Iterator ArrayIterator HashIterator \
    OrderedHashIterator StringIterator FixedStringArray ResizableStringArray Hash LexInfo \
    NameSpace OrderedHash OpLib Opcode CallContext AddrRegistry Alarm ByteBuffer Capture Class \
    PMCProxy Exporter FixedBooleanArray ResizableBooleanArray FixedFloatArray \
    ResizableFloatArray FixedPMCArray ResizablePMCArray MultiSub Handle FileHandle Socket \
    StringHandle HashIteratorKey ImageIOFreeze ImageIOSize ImageIOStrings ImageIOThaw \
    IMCCompiler MappedByteArray NativePCCMethod Object OS Packfile PackfileAnnotation \
    PackfileOpMap PackfileSegment PackfileAnnotations PackfileConstantTable PackfileDirectory \
    PackfileRawSegment PackfileBytecodeSegment PackfileDebug PackfileView PMCList Proxy Ptr \
    PtrBuf PtrObj Role scalar Float Integer String Boolean Scheduler SchedulerMessage Sockaddr \
    StringBuilder StructView Task Callback Undef";

/// A type's number. Those past the core types' depend on what the writer had loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub i64);

impl Type {
    pub const KEY: Type = Type(3);
    pub const EXCEPTION: Type = Type(6);
    pub const SUB: Type = Type(12);
    pub const COROUTINE: Type = Type(13);
    pub const COMPLEX: Type = Type(20);
    pub const FIXED_INTEGER_ARRAY: Type = Type(21);
    pub const RESIZABLE_INTEGER_ARRAY: Type = Type(22);
    pub const FIXED_STRING_ARRAY: Type = Type(28);
    pub const RESIZABLE_STRING_ARRAY: Type = Type(29);
    pub const HASH: Type = Type(30);
    pub const LEX_INFO: Type = Type(31);
    pub const NAME_SPACE: Type = Type(32);
    pub const ORDERED_HASH: Type = Type(33);
    pub const CAPTURE: Type = Type(40);
    pub const CLASS: Type = Type(41);
    pub const PMC_PROXY: Type = Type(42);
    pub const FIXED_BOOLEAN_ARRAY: Type = Type(44);
    pub const RESIZABLE_BOOLEAN_ARRAY: Type = Type(45);
    pub const FIXED_PMC_ARRAY: Type = Type(48);
    pub const RESIZABLE_PMC_ARRAY: Type = Type(49);
    pub const MULTI_SUB: Type = Type(50);
    pub const OBJECT: Type = Type(63);
    pub const PMC_LIST: Type = Type(76);
    pub const FLOAT: Type = Type(83);
    pub const INTEGER: Type = Type(84);
    pub const STRING: Type = Type(85);
    pub const BOOLEAN: Type = Type(86);

    pub fn named(name: &str) -> Option<Type> {
        NAMES.split(' ').position(|known| known == name).map(|number| Type(number as i64))
    }

    /// Its name, if it is a core type.
    pub fn name(self) -> Option<&'static str> {
        NAMES.split(' ').nth(self.0.try_into().ok()?)
    }

    /// Whether Parrot freezes such an object as its type alone, whatever it holds.
    pub(crate) fn stores_nothing(self) -> bool {
        matches!(
            self.0,
            2 | 4 | 5 | 7 | 9..=11 | 15..=19 | 23..=27 | 34..=37 | 39 | 43 | 46 | 47 | 51..=55
                | 61 | 62 | 64 | 78..=81 | 89..=91 | 94
        )
    }
}
