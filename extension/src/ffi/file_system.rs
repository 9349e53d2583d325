//! DuckDB's file system as the kernels' [`Storage`], so that its access rules and remote paths apply.

use std::ffi::c_void;
use std::io;
use std::sync::Arc;

use anyhow::Result;
use harvest_kernels::storage::{ReadAt, Storage};

use super::context::Context;
use super::error::HostError;
use super::handle::{Owned, copy_text, text};
use super::sys::{self, DUCKDB_V2_FILE_FLAG as Flag};

impl Storage for Context {
    fn glob(&self, pattern: &str) -> io::Result<Vec<String>> {
        glob(self, pattern).map_err(HostError::into_io)
    }

    fn open(&self, path: &str) -> io::Result<Arc<dyn ReadAt>> {
        Ok(Arc::new(File::open(self, path).map_err(HostError::into_io)?))
    }

    fn read_start(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        File::open(self, path).and_then(|file| file.read_in_order(limit)).map_err(HostError::into_io)
    }
}

fn glob(context: &Context, pattern: &str) -> Result<Vec<String>> {
    unsafe extern "C" fn collect(
        path: *const sys::duckdb_v2_str,
        paths: *mut c_void,
        _: *mut sys::duckdb_v2_error_info_handle,
    ) {
        // SAFETY: DuckDB lends the path, and passes back the vector below.
        unsafe { (*paths.cast::<Vec<String>>()).push(copy_text(&*path)) };
    }
    let file_system = call!(duckdb_v2_context_get_file_system(context.handle) -> _)?;
    let mut paths = Vec::<String>::new();
    call!(duckdb_v2_file_system_path_glob(
        file_system,
        &text(pattern),
        Some(collect),
        (&raw mut paths).cast()
    ))?;
    Ok(paths)
}

/// Refers to its connection, so it belongs in a scan's state and never in a static.
struct File {
    handle: Owned<sys::_duckdb_v2_file>,
    size: u64,
}

// SAFETY: the handle is tied to no thread.
unsafe impl Send for File {}
// SAFETY: it is opened for parallel access, and only ever read at an explicit offset.
unsafe impl Sync for File {}

impl File {
    fn open(context: &Context, path: &str) -> Result<Self> {
        let file_system = call!(duckdb_v2_context_get_file_system(context.handle) -> _)?;
        let options = create!(duckdb_v2_file_open_options_create(file_system))?;
        for flag in [Flag::DUCKDB_V2_FILE_FLAG_READ, Flag::DUCKDB_V2_FILE_FLAG_PARALLEL_ACCESS] {
            call!(duckdb_v2_file_open_options_set_flag(options.get(), flag))?;
        }
        let handle = create!(duckdb_v2_file_system_open(file_system, &text(path), options.get()))?;
        let size = call!(duckdb_v2_file_size(handle.get()) -> _)?;
        Ok(Self { handle, size })
    }

    /// Reads until the file ends, whatever size it states. It moves the file's position, so it takes the file.
    fn read_in_order(self, limit: u64) -> Result<Vec<u8>> {
        let (mut bytes, mut block) = (Vec::new(), vec![0_u8; 64 << 10]);
        loop {
            let wanted = (limit - bytes.len() as u64).min(block.len() as u64);
            match call!(duckdb_v2_file_read(self.handle.get(), block.as_mut_ptr().cast(), wanted) -> _)? {
                0 => return Ok(bytes),
                count => bytes.extend_from_slice(&block[..count as usize]),
            }
        }
    }
}

impl ReadAt for File {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let length = buffer.len() as u64;
        if offset.checked_add(length).is_none_or(|end| end > self.size) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if length == 0 {
            return Ok(());
        }
        call!(duckdb_v2_file_read_at(self.handle.get(), buffer.as_mut_ptr().cast(), length, offset))
            .map_err(HostError::into_io)
    }
}
