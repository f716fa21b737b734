//! TLS for the API's listener. Its files are read again when they change, because certificates are short-lived.

use std::{io, path::Path, str::FromStr, sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use rustls::{
    RootCertStore, ServerConfig,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::mpsc,
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};
use tokio_stream::{Stream, StreamExt, wrappers::ReceiverStream};

use crate::policies::Watched;

const HANDSHAKE: Duration = Duration::from_secs(10);
/// After a failure to accept, such as for want of file descriptors.
const PAUSE: Duration = Duration::from_millis(100);

struct Certificates(Vec<CertificateDer<'static>>);

impl FromStr for Certificates {
    type Err = anyhow::Error;

    fn from_str(pem: &str) -> anyhow::Result<Self> {
        let certificates: Vec<_> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<_, _>>()?;
        ensure!(!certificates.is_empty(), "it holds no PEM certificate");
        Ok(Self(certificates))
    }
}

struct Key(PrivateKeyDer<'static>);

impl FromStr for Key {
    type Err = anyhow::Error;

    fn from_str(pem: &str) -> anyhow::Result<Self> {
        PrivateKeyDer::from_pem_slice(pem.as_bytes()).ok().map(Self).context("it holds no PEM private key")
    }
}

pub struct Tls {
    watched: WatchedFiles,
    /// As they were at the last connection.
    seen: Files,
    /// The last that worked. While the files are swapped, a key may not fit its certificate.
    acceptor: TlsAcceptor,
}

struct WatchedFiles {
    chain: Arc<Watched<Certificates>>,
    key: Arc<Watched<Key>>,
    client_authorities: Option<Arc<Watched<Certificates>>>,
}

type Files = (Arc<Certificates>, Arc<Key>, Option<Arc<Certificates>>);

impl WatchedFiles {
    fn current(&self) -> Files {
        (self.chain.current(), self.key.current(), self.client_authorities.as_ref().map(|it| it.current()))
    }
}

impl Tls {
    pub fn start(chain: &Path, key: &Path, client_authorities: Option<&Path>) -> anyhow::Result<Self> {
        let watched = WatchedFiles {
            chain: Watched::start(chain).context("--tls-cert is refused")?,
            key: Watched::start(key).context("--tls-key is refused")?,
            client_authorities: client_authorities
                .map(Watched::start)
                .transpose()
                .context("--tls-client-ca is refused")?,
        };
        let seen = watched.current();
        let acceptor = acceptor(&seen).context("the TLS files do not work together")?;
        Ok(Self { watched, seen, acceptor })
    }

    /// The connections that complete a handshake. A slow one holds up no other.
    pub fn accept<T: AsyncRead + AsyncWrite + Send + Unpin + 'static>(
        mut self,
        mut tcp: impl Stream<Item = io::Result<T>> + Send + Unpin + 'static,
    ) -> impl Stream<Item = io::Result<TlsStream<T>>> {
        let (sender, receiver) = mpsc::channel(1);
        tokio::spawn(async move {
            while let Some(connection) = tokio::select! { next = tcp.next() => next, () = sender.closed() => None } {
                let Ok(connection) = connection else {
                    tokio::time::sleep(PAUSE).await;
                    continue;
                };
                let handshake = tokio::time::timeout(HANDSHAKE, self.current().accept(connection));
                let sender = sender.clone();
                tokio::spawn(async move {
                    match handshake.await.unwrap_or_else(|late| Err(late.into())) {
                        Ok(stream) => drop(sender.send(Ok(stream)).await),
                        Err(error) => tracing::debug!(%error, "a TLS handshake failed"),
                    }
                });
            }
        });
        ReceiverStream::new(receiver)
    }

    fn current(&mut self) -> &TlsAcceptor {
        let files = self.watched.current();
        let identity = |(chain, key, authorities): &Files| {
            (Arc::as_ptr(chain), Arc::as_ptr(key), authorities.as_ref().map(Arc::as_ptr))
        };
        if identity(&files) != identity(&self.seen) {
            match acceptor(&files) {
                Ok(acceptor) => self.acceptor = acceptor,
                Err(error) => {
                    tracing::warn!(%error, "the TLS files do not work together; the last ones that did still hold")
                }
            }
            self.seen = files;
        }
        &self.acceptor
    }
}

fn acceptor((chain, key, client_authorities): &Files) -> anyhow::Result<TlsAcceptor> {
    let provider = Arc::new(aws_lc_rs::default_provider());
    let verifier = match client_authorities {
        Some(authorities) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(authorities.0.iter().cloned());
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build()?
        }
        None => WebPkiClientVerifier::no_client_auth(),
    };
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_single_cert(chain.0.clone(), key.0.clone_key())?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Arc::new(config).into())
}
