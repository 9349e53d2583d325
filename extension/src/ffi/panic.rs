//! A panic becomes an error that says where it happened.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, anyhow};

thread_local! {
    /// The file and line of this thread's last panic, which only the hook is told.
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// A panic reaches the user as a SQL error, so it is printed only under `RUST_BACKTRACE`.
/// The hook belongs to this library's own copy of `std`, not to the host.
pub fn install_hook() {
    let print = std::env::var_os("RUST_BACKTRACE").map(|_| panic::take_hook());
    panic::set_hook(Box::new(move |info| {
        LOCATION.set(info.location().map(|at| format!(" at {}:{}", at.file(), at.line())));
        print.iter().for_each(|print| print(info));
    }));
}

pub fn contain_panic(body: impl FnOnce() -> Result<()>) -> Result<()> {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        let (reason, location) = (reason.unwrap_or("a panic"), LOCATION.take().unwrap_or_default());
        Err(anyhow!("stopped on a fault of its own ({reason}{location}); please report it"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_with_its_file_and_line() {
        install_hook();
        let (outcome, line) = (contain_panic(|| panic!("planted")), line!());
        drop(panic::take_hook());
        assert_eq!(
            outcome.unwrap_err().to_string(),
            format!("stopped on a fault of its own (planted at {}:{line}); please report it", file!())
        );
    }
}
