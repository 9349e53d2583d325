//! Which CPUs the process may use, and running on one of them.

#[cfg(target_os = "linux")]
pub use linux::{Pinned, allowed_cpus};
#[cfg(not(target_os = "linux"))]
pub use unsupported::{Pinned, allowed_cpus};

#[cfg(target_os = "linux")]
mod linux {
    use std::sync::{PoisonError, RwLock, RwLockReadGuard};

    use anyhow::{Context, Result};
    use rustix::thread::{CpuSet, Pid, sched_getaffinity, sched_setaffinity};

    /// Shared by pinned threads, so that no call takes another's pin for the process's own mask.
    static PINS: RwLock<()> = RwLock::new(());

    /// The main thread's mask, since a host may have pinned its workers.
    pub fn allowed_cpus() -> Result<Vec<usize>> {
        let _no_pins = PINS.write().unwrap_or_else(PoisonError::into_inner);
        let mask = sched_getaffinity(Pid::from_raw(std::process::id().cast_signed())).with_context(|| {
            format!("cannot read the CPU affinity (the limit is {} CPUs)", CpuSet::MAX_CPU)
        })?;
        Ok((0..CpuSet::MAX_CPU).filter(|&cpu| mask.is_set(cpu)).collect())
    }

    /// Holds the calling thread on one CPU, and gives it its own mask back when dropped.
    pub struct Pinned {
        before: CpuSet,
        _pin: RwLockReadGuard<'static, ()>,
    }

    impl Pinned {
        pub fn to(cpu: usize) -> Result<Self> {
            let pin = PINS.read().unwrap_or_else(PoisonError::into_inner);
            let (before, mut only) = (sched_getaffinity(None)?, CpuSet::new());
            only.set(cpu);
            sched_setaffinity(None, &only).with_context(|| format!("cannot run on CPU {cpu}"))?;
            Ok(Self { before, _pin: pin })
        }
    }

    impl Drop for Pinned {
        fn drop(&mut self) {
            // It fails only if all those CPUs have gone, and then Linux has chosen a mask itself.
            let _ = sched_setaffinity(None, &self.before);
        }
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn a_pin_moves_the_thread_and_ends_even_on_a_panic() {
            let before = sched_getaffinity(None).unwrap();
            for cpu in allowed_cpus().unwrap() {
                let outcome = std::panic::catch_unwind(|| {
                    let _pinned = Pinned::to(cpu).unwrap();
                    let place = (rustix::thread::sched_getcpu(), sched_getaffinity(None).unwrap().count());
                    std::panic::resume_unwind(Box::new(place))
                });
                assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&(cpu, 1_u32)));
                assert!(sched_getaffinity(None).unwrap() == before);
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod unsupported {
    use anyhow::{Result, bail};

    pub fn allowed_cpus() -> Result<Vec<usize>> {
        bail!("only Linux lets a thread be held on one CPU")
    }

    pub struct Pinned;

    impl Pinned {
        pub fn to(_cpu: usize) -> Result<Self> {
            allowed_cpus().map(|_| Self)
        }
    }
}
