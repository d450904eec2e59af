//! Sends several datagrams of one size in one system call, which on Linux costs little more than one.

use mio::net::UdpSocket;
use std::io;
use std::net::SocketAddr;

/// A kernel before 4.18 would ignore the request, and send one giant datagram.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn are_offered(socket: &UdpSocket) -> bool {
    use std::os::fd::AsRawFd;
    let (off, length): (libc::c_int, _) = (0, size_of::<libc::c_int>() as libc::socklen_t);
    // SAFETY: the socket is open, and the call reads only `length` bytes of `off`, which outlives it.
    unsafe {
        libc::setsockopt(
            socket.as_raw_fd(),
            libc::SOL_UDP,
            libc::UDP_SEGMENT,
            (&raw const off).cast(),
            length,
        ) == 0
    }
}

#[cfg(not(target_os = "linux"))]
pub fn are_offered(_: &UdpSocket) -> bool {
    false
}

/// `datagrams` are each `size` bytes long, but the last may be shorter.
#[cfg(target_os = "linux")]
pub fn send(socket: &UdpSocket, to: SocketAddr, datagrams: &[u8], size: u16) -> io::Result<()> {
    const HEADER: usize = size_of::<libc::cmsghdr>();
    // A `cmsghdr` is its length, level and type. The data follows, padded to a word.
    let fields = [
        &(HEADER + size_of::<u16>()).to_ne_bytes()[..],
        &libc::SOL_UDP.to_ne_bytes(),
        &libc::UDP_SEGMENT.to_ne_bytes(),
        &size.to_ne_bytes(),
    ];
    let mut control = [0; HEADER + size_of::<usize>()];
    control.iter_mut().zip(fields.into_iter().flatten()).for_each(|(byte, value)| *byte = *value);
    let (to, buffers) = (to.into(), [io::IoSlice::new(datagrams)]);
    let message =
        socket2::MsgHdr::new().with_addr(&to).with_buffers(&buffers).with_control(&control);
    socket2::SockRef::from(socket).sendmsg(&message, 0).map(drop)
}

#[cfg(not(target_os = "linux"))]
pub fn send(_: &UdpSocket, _: SocketAddr, _: &[u8], _: u16) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
