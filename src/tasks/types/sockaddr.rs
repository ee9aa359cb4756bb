use super::int_key;
use crate::Vm;
use crate::os::socket::{Address, Family};
use crate::vm::io::system_calls::{from_os_str, to_os_string};
use pmc::prelude::*;
use std::net::SocketAddr;

/// From `socket.pasm`.
const LOCAL: i64 = 0;
const UNIX: i64 = 1;
pub const INET: i64 = 2;
const INET6: i64 = 3;

pub fn family_of(rt: &Runtime, number: i64) -> Res<Family> {
    match number {
        LOCAL | UNIX => Ok(Family::Unix),
        INET => Ok(Family::Ipv4),
        INET6 => Ok(Family::Ipv6),
        _ => Err(rt.error(ErrorKind::PioError, format!("Unsupported protocol family: {number}"))),
    }
}

/// The address of a socket: a numeric `host` and a `port`, or the path of a Unix socket as `host`.
#[pmc_type]
pub struct Sockaddr {
    family: Cell<i64>,
    #[attribute(name = "type")]
    kind: Cell<i64>,
    protocol: Cell<i64>,
    host: Field<Str>,
    port: Cell<i64>,
}

#[pmc_impl]
impl Sockaddr {
    pub fn of(vm: &Vm, address: &Address, kind: i64, protocol: i64) -> Pmc {
        let this = vm.define_once::<Sockaddr>().create(vm);
        let (host, port) = match address {
            Address::Unix(path) => (from_os_str(vm, path), 0),
            Address::Internet(SocketAddr::V6(scoped)) if scoped.scope_id() != 0 => {
                (vm.str(&format!("{}%{}", scoped.ip(), scoped.scope_id())), scoped.port())
            }
            Address::Internet(address) => (vm.str(&address.ip().to_string()), address.port()),
        };
        this.family.set([UNIX, INET, INET6][address.family() as usize]);
        this.kind.set(kind);
        this.protocol.set(protocol);
        this.host.set(host);
        this.port.set(port.into());
        this.pmc()
    }

    pub fn address(&self, rt: &Runtime) -> Res<Address> {
        let (host, port) = (self.host.get(), self.port.get());
        let invalid = || rt.error(ErrorKind::PioError, "The Sockaddr holds no valid address");
        let text = match family_of(rt, self.family.get())? {
            _ if host.is_null() => return Err(invalid()),
            Family::Unix => return Ok(Address::Unix(to_os_string(host).into())),
            Family::Ipv4 => format!("{host}:{port}"),
            Family::Ipv6 => format!("[{host}]:{port}"),
        };
        text.parse().map(Address::Internet).map_err(|_| invalid())
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        !this.host.get().is_null()
    }

    /// The size of the system's structure for it, or 0.
    #[vtable]
    fn get_integer(this: Ref<Self>, rt: &Runtime) -> i64 {
        this.address(rt).ok().and_then(|address| address.size().ok()).unwrap_or(0) as i64
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        match (this.host.get(), this.family.get()) {
            (host, _) if host.is_null() => rt.intern("(?)"),
            (path, LOCAL | UNIX) => path,
            (host, _) => rt.str(&format!("{host}:{}", this.port.get())),
        }
    }

    /// Its family (0), its type (1) or its protocol (2). Any other key gives -1.
    #[vtable]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        let index = usize::try_from(int_key(rt, key)?).unwrap_or(usize::MAX);
        let fields = [this.family.get(), this.kind.get(), this.protocol.get()];
        Value::Int(fields.get(index).copied().unwrap_or(-1)).convert(rt, want)
    }
}
