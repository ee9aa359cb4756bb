use super::select::await_readiness;
use super::sockaddr::{INET, Sockaddr, family_of};
use crate::Vm;
use crate::os::error::{self, describe};
use crate::os::poller::{READ, Readiness, WRITE};
use crate::os::socket::{self, Address, Family, Progress, Style};
use crate::os::stream::{BUFFER_SIZE, Descriptor, Detached, Stream};
use crate::tasks::Manner;
use crate::types::FileHandle;
use crate::vm::Capability;
use crate::vm::io::system_calls::to_os_string;
use pmc::prelude::*;
use pmc::{Chars, Encoding};
use std::io;
use std::rc::Rc;

/// From `socket.pasm`.
const STREAM: i64 = 1;
const DATAGRAM: i64 = 2;
const RAW: i64 = 3;
const SEQUENCED_PACKETS: i64 = 5;
const TCP: i64 = 6;
const UDP: i64 = 17;

/// The numbers are the same on every system, which need not have a file of them.
const PROTOCOLS: [(&str, i64); 8] = [
    ("ip", 0),
    ("icmp", 1),
    ("igmp", 2),
    ("tcp", TCP),
    ("udp", UDP),
    ("ipv6", 41),
    ("ipv6-icmp", 58),
    ("sctp", 132),
];

/// What a descriptor counts as towards a collection, since only that closes a forgotten one.
const WEIGHT_IN_BYTES: usize = 4 << 10;
/// How long to wait before trying again a Unix server whose queue is full.
const SECONDS_BETWEEN_TRIES: f64 = 0.001;

/// A TCP, UDP or Unix socket. It is unbuffered, and reads bytes until it is given an encoding.
#[pmc_type(provides = "socket")]
pub struct Socket {
    base: FileHandle,
    #[attribute(read_only)]
    family: Cell<i64>,
    #[attribute(name = "type", read_only)]
    kind: Cell<i64>,
    #[attribute(read_only)]
    protocol: Cell<i64>,
    /// While a `connect` waits, one more than the position of the address that it is trying.
    #[attribute(private, fresh, transient)]
    connecting: Cell<i64>,
}

fn failure(vm: &Vm, call: &str, error: &io::Error) -> Throw {
    vm.system_error(ErrorKind::PioError, format!("{call} failed: {}", describe(error)), error)
}

fn checked<T>(vm: &Vm, call: &str, outcome: io::Result<T>) -> Res<T> {
    outcome.map_err(|error| failure(vm, call, &error))
}

/// Makes a call that needs a new descriptor, and makes room for that if there is none.
fn with_room<T>(vm: &Vm, name: &str, call: impl Fn() -> io::Result<T>) -> Res<T> {
    let is_full =
        |outcome: &io::Result<T>| outcome.as_ref().is_err_and(error::is_out_of_descriptors);
    let mut outcome = call();
    if is_full(&outcome) && vm.io.environment.owns_process.get() {
        socket::raise_descriptor_limit();
        outcome = call();
    }
    if is_full(&outcome) {
        vm.collect_garbage(true)?;
        outcome = call();
    }
    checked(vm, name, outcome)
}

/// The addresses of a host, or of a path, in one family or in all.
fn look_up(
    vm: &Vm,
    host: Str,
    port: i64,
    family: Option<Family>,
    to_listen: bool,
) -> Res<Vec<Address>> {
    vm.require(Capability::Sockets)?;
    let refuse = |reason: String| vm.error(ErrorKind::PioError, reason);
    if family == Some(Family::Unix) {
        if host.is_empty() {
            return Err(refuse("A Unix socket's address needs a path".into()));
        }
        let address = Address::Unix(to_os_string(host).into());
        return checked(vm, "sockaddr", address.size()).map(|_| vec![address]);
    }
    let port = port.try_into().map_err(|_| refuse(format!("Port {port} is out of range")))?;
    let name = if host.is_empty() { None } else { Some(host.to_string()) };
    let failed = |reason: &str| refuse(format!("getaddrinfo failed: {host}: {reason}"));
    let found = socket::look_up(name.as_deref(), port, to_listen);
    let mut found = found.map_err(|error| failed(&describe(&error)))?;
    found.retain(|address| family.is_none_or(|family| address.family() == family));
    if found.is_empty() { Err(failed("it has no address of that family")) } else { Ok(found) }
}

#[pmc_impl]
impl Socket {
    fn attach(this: Ref<Self>, vm: &Vm, stream: Stream, [family, kind, protocol]: [i64; 3]) {
        // The scheduler does all of a socket's waiting.
        vm.scheduler();
        vm.heap.note_external(WEIGHT_IN_BYTES);
        this.base().attach(Rc::new(stream.into()));
        this.family.set(family);
        this.kind.set(kind);
        this.protocol.set(protocol);
        this.connecting.set(0);
    }

    /// Takes what another thread needs to have it, if it is a plain, open Socket. Here it is closed.
    pub fn detach(object: Pmc, vm: &Vm) -> Res<Option<(Detached, [i64; 3])>> {
        let is_plain = object.class().is_some_and(|class| class.native().is_some());
        let Some(this) = object.cast::<Socket>().filter(|_| is_plain) else { return Ok(None) };
        let stream = this.shared();
        let Some(number) = stream.borrow().descriptor() else { return Ok(None) };
        vm.io.flush(vm, &stream)?;
        vm.scheduler().note_closing(vm, number);
        let detached = checked(vm, "dup", stream.borrow_mut().detach())?;
        Ok(Some((detached, this.numbers())))
    }

    /// The Socket that another thread has detached.
    pub fn adopt(vm: &Vm, detached: Option<Detached>, numbers: [i64; 3]) -> Pmc {
        Self::around(vm, detached.map(Stream::reattach).unwrap_or_default(), numbers).pmc()
    }

    fn around(vm: &Vm, stream: Stream, numbers: [i64; 3]) -> Ref<Socket> {
        let this = vm.define_once::<Socket>().create(vm);
        Self::init(this, vm);
        Self::attach(this, vm, stream, numbers);
        this
    }

    /// Its family, type and protocol.
    fn numbers(&self) -> [i64; 3] {
        [self.family.get(), self.kind.get(), self.protocol.get()]
    }

    /// For a call that reaches out, which the host must still allow.
    fn descriptor(this: Ref<Self>, vm: &Vm, call: &str) -> Res<Descriptor> {
        vm.require(Capability::Sockets)?;
        let closed = || vm.error(ErrorKind::PioError, format!("Can't {call} closed socket"));
        this.shared().borrow().own_descriptor().ok_or_else(closed)
    }

    /// Those of a Sockaddr, or of an array of them, that are of this socket's family.
    fn addresses(this: Ref<Self>, vm: &Vm, given: Pmc) -> Res<Vec<Address>> {
        let mut all: Vec<Address> = Vec::new();
        let mut add = |one: Pmc| one.expect::<Sockaddr>(vm)?.address(vm).map(|it| all.push(it));
        if given.class().is_some_and(|class| class.provides(vm, "array")) {
            pmc::types::nested::for_each(vm, given, add)?;
        } else {
            add(given)?;
        }
        let family = family_of(vm, this.family.get())?;
        if family == Family::Unix {
            vm.require(Capability::Files)?;
        }
        all.retain(|address| address.family() == family);
        if all.is_empty() {
            return Err(vm.error(ErrorKind::PioError, "No address is of the socket's family"));
        }
        Ok(all)
    }

    fn describe(this: Ref<Self>, vm: &Vm, address: &Address) -> Pmc {
        Sockaddr::of(vm, address, this.kind.get(), this.protocol.get())
    }

    #[vtable]
    fn init(this: Ref<Self>, rt: &Runtime) {
        this.encoding.set(rt.intern(Encoding::Binary.name()));
    }

    #[vtable]
    fn init_pmc(this: Ref<Self>, rt: &Runtime, _: Pmc) {
        Self::init(this, rt);
    }

    /// Whether it is open.
    #[vtable]
    fn get_bool(this: Ref<Self>, vm: &Vm) -> bool {
        !FileHandle::is_closed(this.base(), vm)
    }

    /// Opens it with a family, a type and a protocol of `socket.pasm`.
    #[method]
    fn socket(this: Ref<Self>, vm: &Vm, family: i64, kind: i64, protocol: i64) -> Res<()> {
        vm.require(Capability::Sockets)?;
        let refuse = |message: String| vm.error(ErrorKind::PioError, message);
        let style = match kind {
            STREAM => Style::Stream,
            DATAGRAM => Style::Datagram,
            RAW => Style::Raw,
            SEQUENCED_PACKETS => Style::SequencedPackets,
            _ => return Err(refuse(format!("Unsupported socket type: {kind}"))),
        };
        let number =
            protocol.try_into().map_err(|_| refuse(format!("Unsupported protocol: {protocol}")))?;
        let domain = family_of(vm, family)?;
        let stream = with_room(vm, "socket", || socket::open(domain, style, number))?;
        vm.io.close(vm, &this.shared())?;
        Self::attach(this, vm, stream, [family, kind, protocol]);
        Ok(())
    }

    /// The Sockaddr of a host and a port, by default in IPv4, or of a path. No host is loopback.
    #[method]
    fn sockaddr(_: Pmc, vm: &Vm, host: Str, port: i64, family: Option<i64>) -> Res<Pmc> {
        let family = family_of(vm, family.unwrap_or(INET))?;
        let protocol = if family == Family::Unix { 0 } else { TCP };
        Ok(Sockaddr::of(vm, &look_up(vm, host, port, Some(family), false)?[0], STREAM, protocol))
    }

    /// An array of a host's Sockaddrs in a family, or with 0 in any. No host is loopback, or if
    /// the last argument is true, every interface.
    #[method]
    fn getaddrinfo(
        _: Pmc,
        vm: &Vm,
        host: Str,
        port: i64,
        protocol: i64,
        family: i64,
        passive: i64,
    ) -> Res<Pmc> {
        let family = if family == 0 { None } else { Some(family_of(vm, family)?) };
        let kind = if protocol == UDP { DATAGRAM } else { STREAM };
        let found = look_up(vm, host, port, family, passive != 0)?;
        let all: Rooted<Pmc> =
            found.iter().map(|it| Sockaddr::of(vm, it, kind, protocol)).collect();
        vm.new_array(&all).map(Ref::pmc)
    }

    /// The number of a protocol such as `tcp`, or -1.
    #[method]
    fn getprotobyname(_: Pmc, _: &Runtime, name: Str) -> i64 {
        let name = name.to_string().to_lowercase();
        PROTOCOLS.iter().find(|known| known.0 == name).map_or(-1, |known| known.1)
    }

    /// Gives it a Sockaddr, or the first that it can have of an array of them.
    #[method]
    fn bind(this: Ref<Self>, vm: &Vm, address: Pmc) -> Res<i64> {
        let descriptor = Self::descriptor(this, vm, "bind")?;
        let mut outcome = Ok(());
        for address in Self::addresses(this, vm, address)? {
            outcome = descriptor.bind(&address);
            if outcome.is_ok() {
                break;
            }
        }
        checked(vm, "bind", outcome).map(|()| 0)
    }

    /// Lets peers connect, and up to this many wait for `accept`.
    #[method]
    fn listen(this: Ref<Self>, vm: &Vm, backlog: i64) -> Res<i64> {
        let backlog = backlog.clamp(0, i32::MAX.into()) as i32;
        checked(vm, "listen", Self::descriptor(this, vm, "listen on")?.listen(backlog)).map(|()| 0)
    }

    /// Waits for a peer to connect, and gives a new Socket for it.
    #[method]
    fn accept(this: Ref<Self>, vm: &Vm) -> Res<Ref<Self>> {
        loop {
            let descriptor = Self::descriptor(this, vm, "accept on")?;
            if let Some(stream) = with_room(vm, "accept", || descriptor.accept())? {
                return Ok(Self::around(vm, stream, this.numbers()));
            }
            vm.scheduler().block_for(vm, descriptor, READ, Manner::Restart)?;
        }
    }

    /// Connects to a Sockaddr, or to the first that answers of an array of them.
    #[method]
    fn connect(this: Ref<Self>, vm: &Vm, address: Pmc) -> Res<i64> {
        Self::descriptor(this, vm, "connect")?;
        let (scheduler, addresses) = (vm.scheduler(), Self::addresses(this, vm, address)?);
        scheduler.publish_output(vm);
        let started = this.connecting.take() as usize;
        let (mut index, mut has_started) = match started.checked_sub(1) {
            Some(index) if index < addresses.len() => (index, true),
            _ => (0, false),
        };
        loop {
            let descriptor = Self::descriptor(this, vm, "connect")?;
            match descriptor.connect(&addresses[index], has_started) {
                Ok(Progress::Connected) => return Ok(0),
                Ok(Progress::Postponed) => {
                    scheduler.sleep(vm, SECONDS_BETWEEN_TRIES, Manner::InPlace)?;
                }
                Ok(Progress::UnderWay) => {
                    this.connecting.set(index as i64 + 1);
                    scheduler.block_for(vm, descriptor, WRITE, Manner::Restart)?;
                    has_started = this.connecting.take() != 0;
                }
                Err(_) if index + 1 < addresses.len() => (index, has_started) = (index + 1, false),
                Err(error) => return Err(failure(vm, "connect", &error)),
            }
        }
    }

    /// Sends a string, and gives the number of bytes.
    #[method]
    fn send(this: Ref<Self>, vm: &Vm, text: Str) -> Res<i64> {
        FileHandle::print(this.base(), vm, text)
    }

    /// Gives what has come, or the next datagram, and waits if there is none. Empty at the end.
    #[method]
    fn recv(this: Ref<Self>, vm: &Vm) -> Res<Str> {
        FileHandle::read(this.base(), vm, BUFFER_SIZE as i64)
    }

    /// Like `recv`, but up to that many characters, and empty if it is closed.
    #[method]
    fn read(this: Ref<Self>, vm: &Vm, count: i64) -> Res<Str> {
        if Self::get_bool(this, vm) {
            FileHandle::read(this.base(), vm, count)
        } else {
            Ok(vm.empty_str())
        }
    }

    /// Sends a datagram to a Sockaddr, and gives the number of bytes.
    #[method]
    fn send_to(this: Ref<Self>, vm: &Vm, text: Str, address: Pmc) -> Res<i64> {
        Self::descriptor(this, vm, "send on")?;
        let (bytes, addresses) = (text.to_bytes(), Self::addresses(this, vm, address)?);
        vm.scheduler().publish_output(vm);
        loop {
            let sent = Self::descriptor(this, vm, "send on")?.send_to(&bytes, &addresses[0]);
            if let Some(size) = checked(vm, "sendto", sent)? {
                return Ok(size as i64);
            }
            // The socket does not say when an unconnected peer has made room.
            vm.scheduler().sleep(vm, SECONDS_BETWEEN_TRIES, Manner::InPlace)?;
        }
    }

    /// Waits for a datagram, and gives its bytes and the Sockaddr of its sender.
    #[method]
    fn recv_from(this: Ref<Self>, vm: &Vm) -> Res<Values> {
        loop {
            let descriptor = Self::descriptor(this, vm, "receive on")?;
            if let Some((bytes, sender)) = checked(vm, "recvfrom", descriptor.receive_from())? {
                let text = vm.str_from_chars(Chars::Narrow(&bytes), Encoding::Binary);
                return Ok([text.into(), Self::describe(this, vm, &sender).into()].into());
            }
            vm.scheduler().block_for(vm, descriptor, READ, Manner::Restart)?;
        }
    }

    /// Tells the peer that nothing more will be sent. It can still be read.
    #[method]
    fn shutdown(this: Ref<Self>, vm: &Vm) -> Res<()> {
        FileHandle::flush(this.base(), vm)?;
        checked(vm, "shutdown", Self::descriptor(this, vm, "shut down")?.end_output())
    }

    /// Waits up to seconds and microseconds until it can be read (1), can be written (2) or has an
    /// exception (4). Gives which of those asked for hold.
    #[method]
    fn poll(this: Ref<Self>, vm: &Vm, which: i64, seconds: i64, microseconds: i64) -> Res<i64> {
        let deadline = vm.scheduler().deadline(seconds as f64 + microseconds as f64 / 1e6);
        Self::descriptor(this, vm, "poll")?;
        let found = await_readiness(vm, &[(this.shared(), which as Readiness)], deadline)?;
        Ok(found[0].into())
    }

    /// Its own Sockaddr, or null if it is closed.
    #[method]
    fn local_address(this: Ref<Self>, vm: &Vm) -> Pmc {
        let address =
            this.shared().borrow().own_descriptor().and_then(|it| it.local_address().ok());
        address.map_or(Pmc::NULL, |address| Self::describe(this, vm, &address))
    }

    /// Its peer's Sockaddr, or null if it has none.
    #[method]
    fn remote_address(this: Ref<Self>, vm: &Vm) -> Pmc {
        let address =
            this.shared().borrow().own_descriptor().and_then(|it| it.remote_address().ok());
        address.map_or(Pmc::NULL, |address| Self::describe(this, vm, &address))
    }
}
