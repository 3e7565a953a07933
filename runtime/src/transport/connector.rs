//! ureq's own way to connect, but for two things.

use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset};
use std::net::{IpAddr, SocketAddr};

use http::Uri;
use ureq::config::Config;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{
    Buffers, ConnectProxyConnector, ConnectionDetails, Connector, NextTimeout, RustlsConnector,
    TcpConnector, Transport,
};
use ureq::{Agent, Error};

pub(super) fn agent(config: Config) -> Agent {
    let socket = ().chain(ConnectProxyConnector::default()).chain(TcpConnector::default());
    Agent::with_parts(
        config,
        socket.chain(HearOut).chain(RustlsConnector::default()),
        Addresses::default(),
    )
}

/// A server can refuse a large request and close before it has read it all. ureq would report the
/// failed write; what the server said, such as that the key is wrong, is still there to be read.
#[derive(Debug)]
struct HearOut;

#[derive(Debug)]
struct Heard<T> {
    socket: T,
    is_closed: bool,
}

impl<T: Transport> Connector<T> for HearOut {
    type Out = Heard<T>;

    fn connect(
        &self,
        _: &ConnectionDetails<'_>,
        socket: Option<T>,
    ) -> Result<Option<Heard<T>>, Error> {
        Ok(socket.map(|socket| Heard { socket, is_closed: false }))
    }
}

impl<T: Transport> Transport for Heard<T> {
    fn buffers(&mut self) -> &mut dyn Buffers {
        self.socket.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        match (!self.is_closed).then(|| self.socket.transmit_output(amount, timeout)) {
            Some(Err(Error::Io(error)))
                if matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset) =>
            {
                self.is_closed = true;
                Ok(())
            }
            sent => sent.unwrap_or(Ok(())),
        }
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        self.socket.await_input(timeout)
    }

    fn is_open(&mut self) -> bool {
        !self.is_closed && self.socket.is_open()
    }

    fn is_tls(&self) -> bool {
        self.socket.is_tls()
    }
}

/// To keep its time limit, ureq starts a thread for every look-up. An address needs none.
#[derive(Debug, Default)]
struct Addresses(DefaultResolver);

impl Resolver for Addresses {
    fn resolve(
        &self,
        url: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, Error> {
        let address = url.host().and_then(|host| host.parse::<IpAddr>().ok());
        let Some(address) = address.zip(url.port_u16()).map(SocketAddr::from) else {
            return self.0.resolve(url, config, timeout);
        };
        let mut addresses = self.empty();
        addresses.push(address);
        Ok(addresses)
    }
}
