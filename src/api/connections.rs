//! Bounds the open connections, so that they cannot take the memory and the file descriptors that the store needs.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use rustix::process::{Resource, getrlimit};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Sleep, sleep},
};
use tokio_stream::{Stream, StreamExt};
use tonic::{Code, transport::server::Connected};

use super::request_memory::LONGEST_SILENCE;
use crate::telemetry::metrics;

/// How many may be open beside one for each running request.
const IDLE: usize = 2_000;

/// The places that the API's listeners share.
pub struct Connections(Arc<Semaphore>);

/// Keeps its place until it is dropped.
pub struct Connection<T> {
    io: T,
    /// Until the first bytes have come. HTTP's own timeouts begin only then.
    deadline: Option<Pin<Box<Sleep>>>,
    _place: OwnedSemaphorePermit,
}

impl Connections {
    pub fn new(requests: usize) -> Self {
        let files = getrlimit(Resource::Nofile).current.and_then(|files| files.try_into().ok()).unwrap_or(usize::MAX);
        Self(Arc::new(Semaphore::new((requests + IDLE).min(files / 4 * 3))))
    }

    /// Closes at once those that find no place.
    pub fn admit<T, S>(&self, incoming: S) -> impl Stream<Item = io::Result<Connection<T>>> + use<T, S>
    where
        S: Stream<Item = io::Result<T>>,
    {
        let places = self.0.clone();
        incoming.filter_map(move |accepted| {
            let place = places.clone().try_acquire_owned();
            let _place = place.inspect_err(|_| metrics::turned_away(Code::Unavailable)).ok()?;
            Some(accepted.map(|io| Connection { io, deadline: Some(Box::pin(sleep(LONGEST_SILENCE))), _place }))
        })
    }
}

impl<T> Connected for Connection<T> {
    type ConnectInfo = ();

    fn connect_info(&self) {}
}

impl<T: AsyncRead + Unpin> AsyncRead for Connection<T> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let read = Pin::new(&mut self.io).poll_read(cx, buffer);
        if read.is_ready() {
            self.deadline = None;
        }
        match &mut self.deadline {
            Some(deadline) => deadline.as_mut().poll(cx).map(|()| Err(io::ErrorKind::TimedOut.into())),
            None => read,
        }
    }
}

impl<T: AsyncWrite + Unpin> AsyncWrite for Connection<T> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(cx, bytes)
    }

    fn poll_write_vectored(mut self: Pin<&mut Self>, cx: &mut Context, slices: &[IoSlice]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}
