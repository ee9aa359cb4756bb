//! Sockets and their addresses. No call here waits, but for looking up a host's name.

use super::stream::{Descriptor, Stream};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use socket2::{Domain, Protocol, SockAddr, SockRef, Socket, Type};
use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Unix,
    Ipv4,
    Ipv6,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Stream,
    Datagram,
    Raw,
    SequencedPackets,
}

#[derive(Clone)]
pub enum Address {
    Internet(SocketAddr),
    /// The path is empty if the socket has no name.
    Unix(PathBuf),
}

impl Address {
    pub fn family(&self) -> Family {
        match self {
            Address::Internet(SocketAddr::V4(_)) => Family::Ipv4,
            Address::Internet(SocketAddr::V6(_)) => Family::Ipv6,
            Address::Unix(_) => Family::Unix,
        }
    }

    /// The size of the system's structure for it. It fails if a path is too long for that.
    pub fn size(&self) -> io::Result<usize> {
        Ok(self.to_system()?.len() as usize)
    }

    fn to_system(&self) -> io::Result<SockAddr> {
        match self {
            Address::Internet(address) => Ok((*address).into()),
            Address::Unix(path) => SockAddr::unix(path),
        }
    }

    fn from_system(address: SockAddr) -> Address {
        let path = || Address::Unix(address.as_pathname().map(Into::into).unwrap_or_default());
        address.as_socket().map_or_else(path, Address::Internet)
    }
}

/// The addresses of a host. With none named, those of loopback, or to listen on, of every interface.
pub fn look_up(host: Option<&str>, port: u16, to_listen: bool) -> io::Result<Vec<Address>> {
    let _reading = super::calendar::ENVIRONMENT.read();
    let hosts: [IpAddr; 2] = match host {
        Some(host) => return Ok((host, port).to_socket_addrs()?.map(Address::Internet).collect()),
        None if to_listen => [Ipv4Addr::UNSPECIFIED.into(), Ipv6Addr::UNSPECIFIED.into()],
        None => [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
    };
    Ok(hosts.map(|host| Address::Internet((host, port).into())).into())
}

pub fn open(family: Family, style: Style, protocol: i32) -> io::Result<Stream> {
    let domain = [Domain::UNIX, Domain::IPV4, Domain::IPV6][family as usize];
    let kind = [Type::STREAM, Type::DGRAM, Type::RAW, Type::SEQPACKET][style as usize];
    let socket = Socket::new(domain, kind, Some(Protocol::from(protocol)))?;
    if family != Family::Unix && style == Style::Stream {
        // A server can then start again at once on its port.
        socket.set_reuse_address(true)?;
    }
    into_stream(socket)
}

fn into_stream(socket: Socket) -> io::Result<Stream> {
    socket.set_nonblocking(true)?;
    // Each `print` is sent as it is made, and must not wait for the last one's acknowledgement.
    // Only TCP has the option.
    _ = socket.set_tcp_nodelay(true);
    Ok(Stream::on_socket(socket))
}

/// Lets the process have as many descriptors as the system allows.
pub fn raise_descriptor_limit() {
    if let Ok((_, most)) = getrlimit(Resource::RLIMIT_NOFILE) {
        _ = setrlimit(Resource::RLIMIT_NOFILE, most, most);
    }
}

/// How far a connection has got.
#[derive(PartialEq)]
pub enum Progress {
    Connected,
    /// The socket becomes writable when there is news.
    UnderWay,
    /// A Unix server's queue is full, and nothing will say when it has room.
    Postponed,
}

/// `None` if the call would have had to wait.
fn unless_blocked<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl Descriptor {
    fn socket(&self) -> SockRef<'_> {
        SockRef::from(&*self.0)
    }

    pub fn bind(&self, address: &Address) -> io::Result<()> {
        self.socket().bind(&address.to_system()?)
    }

    pub fn listen(&self, backlog: i32) -> io::Result<()> {
        self.socket().listen(backlog)
    }

    /// `None` if nobody is waiting to connect.
    pub fn accept(&self) -> io::Result<Option<Stream>> {
        loop {
            match unless_blocked(self.socket().accept()) {
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
                outcome => return outcome?.map(|(socket, _)| into_stream(socket)).transpose(),
            }
        }
    }

    /// Starts to connect, or if `has_started`, asks how that is going.
    pub fn connect(&self, address: &Address, has_started: bool) -> io::Result<Progress> {
        let Err(error) = self.socket().connect(&address.to_system()?) else {
            return Ok(Progress::Connected);
        };
        match error.raw_os_error() {
            Some(libc::EISCONN) if has_started => Ok(Progress::Connected),
            Some(libc::EINPROGRESS | libc::EALREADY) => Ok(Progress::UnderWay),
            Some(libc::EAGAIN) if address.family() == Family::Unix => Ok(Progress::Postponed),
            _ => Err(error),
        }
    }

    /// `None` if there is no room yet.
    pub fn send_to(&self, bytes: &[u8], address: &Address) -> io::Result<Option<usize>> {
        let address = address.to_system()?;
        unless_blocked(super::signal::without_sigpipe(|| self.socket().send_to(bytes, &address)))
    }

    /// The next datagram and its sender. `None` if there is none yet.
    pub fn receive_from(&self) -> io::Result<Option<(Vec<u8>, Address)>> {
        let mut bytes = Vec::with_capacity(super::stream::BUFFER_SIZE);
        let room: &mut [MaybeUninit<u8>] = bytes.spare_capacity_mut();
        let Some((size, sender)) = unless_blocked(self.socket().recv_from(room))? else {
            return Ok(None);
        };
        // SAFETY: the call has written that many bytes.
        unsafe { bytes.set_len(size) };
        Ok(Some((bytes, Address::from_system(sender))))
    }

    /// Tells the peer that nothing more will be sent.
    pub fn end_output(&self) -> io::Result<()> {
        self.socket().shutdown(Shutdown::Write)
    }

    pub fn local_address(&self) -> io::Result<Address> {
        self.socket().local_addr().map(Address::from_system)
    }

    pub fn remote_address(&self) -> io::Result<Address> {
        self.socket().peer_addr().map(Address::from_system)
    }
}
