//! Binds the ports and the Unix socket.

use std::{
    fs,
    net::SocketAddr,
    os::unix::fs::{FileTypeExt, PermissionsExt},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use tokio::net::{TcpListener, UnixListener};

pub struct Listeners {
    pub api: TcpListener,
    pub admin: TcpListener,
    pub(super) socket: Option<(UnixListener, SocketFile)>,
}

/// Removed on drop.
pub(super) struct SocketFile(PathBuf);

impl Drop for SocketFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

impl Listeners {
    pub async fn bind(api: SocketAddr, admin: SocketAddr) -> anyhow::Result<Self> {
        Ok(Self {
            api: TcpListener::bind(api).await.with_context(|| format!("cannot listen on {api} (--listen)"))?,
            admin: TcpListener::bind(admin)
                .await
                .with_context(|| format!("cannot listen on {admin} (--admin-listen)"))?,
            socket: None,
        })
    }

    /// Serves the API on a Unix socket too, in place of one that a killed process left.
    pub fn bind_socket(&mut self, path: &Path) -> anyhow::Result<()> {
        let context = || format!("cannot listen on {} (--socket)", path.display());
        if fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket()) {
            ensure!(std::os::unix::net::UnixStream::connect(path).is_err(), "{}: another process serves it", context());
            fs::remove_file(path).with_context(context)?;
        }
        self.socket = Some((UnixListener::bind(path).with_context(context)?, SocketFile(path.into())));
        // An agent in the same pod may run as another user, in the pod's group.
        fs::set_permissions(path, fs::Permissions::from_mode(0o660)).with_context(context)
    }
}
