//! The one place that starts threads.
//!
//! Threads live for one call only. With no pool there is nothing for a forked child to inherit,
//! and nothing that two callers share.

use std::sync::Mutex;
use std::time::{Duration, Instant};

/// How many threads to use, and how to learn that the caller wants to stop.
pub struct Workers<'a> {
    pub threads: usize,
    /// Asked now and then, on the calling thread only.
    pub interrupted: &'a mut dyn FnMut() -> bool,
}

#[derive(Debug, PartialEq)]
pub struct Interrupted;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

impl Workers<'_> {
    /// Runs `work` on every job, started in order, and returns the results in order.
    pub fn map<Job: Send, Output: Send>(
        self,
        jobs: Vec<Job>,
        work: impl Fn(Job) -> Output + Sync,
    ) -> Result<Vec<Output>, Interrupted> {
        let mut results: Vec<Option<Output>> = jobs.iter().map(|_| None).collect();
        let helpers = self.threads.min(jobs.len()).saturating_sub(1);
        let queue = Mutex::new(Some(jobs.into_iter().zip(&mut results)));
        let lock = || queue.lock().expect("nothing panics while it holds the queue");
        let run_next = || {
            let next = lock().as_mut().and_then(Iterator::next);
            next.map(|(job, result)| *result = Some(work(job))).is_some()
        };
        std::thread::scope(|scope| {
            for _ in 0..helpers {
                // If the system refuses a thread, the others take its share.
                let _ = std::thread::Builder::new().spawn_scoped(scope, || while run_next() {});
            }
            let mut polled = Instant::now();
            while run_next() {
                if polled.elapsed() > POLL_INTERVAL {
                    if (self.interrupted)() {
                        *lock() = None;
                        return Err(Interrupted);
                    }
                    polled = Instant::now();
                }
            }
            Ok(())
        })?;
        drop(queue);
        Ok(results.into_iter().flatten().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_the_jobs() {
        let workers = Workers { threads: 3, interrupted: &mut || false };
        let doubled = workers.map((0..100).collect(), |job| 2 * job);
        assert_eq!(doubled, Ok((0..100).map(|job| 2 * job).collect()));
    }

    #[test]
    fn an_interruption_drops_the_waiting_jobs() {
        let workers = Workers { threads: 2, interrupted: &mut || true };
        let jobs = vec![Duration::from_millis(20); 100_000];
        assert_eq!(workers.map(jobs, std::thread::sleep), Err(Interrupted));
    }
}
