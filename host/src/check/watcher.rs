//! A second `marble` process, which runs the program on one board after another and holds each run
//! to its limits. Each job has one.
//!
//! No limit of the kernel's counts resident memory, so something has to watch it. A process of its
//! own goes on watching while `marble` is suspended, and cleans up if `marble` is killed. It also
//! has only one run at a time, so every process below it belongs to that run.
//!
//! A request goes to the watcher's standard input and its reply comes from standard output, each as
//! JSON. The watcher ends, with any run, when its input closes.

use std::io::{self, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::{env, thread};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::hint;
use super::response::Response;
use super::run::{self, Request};
use crate::base::child::Child;
use crate::base::failure::{Failure, Result};
use crate::base::stop;

/// The argument that makes `marble` a watcher.
pub const ARGUMENT: &str = "_watch";

/// The response, or the message that says why the program could not be run.
type Reply = Result<Response, String>;

/// A watcher, as `marble` sees it. Dropping this ends it, with any run that is under way.
pub(super) struct Watcher {
    child: Child,
    replies: Receiver<Reply>,
}

impl Watcher {
    /// Starts a watcher. Each of its replies will unpark the thread that calls this.
    pub fn start() -> Result<Self> {
        let start = || {
            let mut command = Command::new(env::current_exe()?);
            command.arg(ARGUMENT).stdout(Stdio::piped());
            let child = Child::spawn_helper(command)?;
            let output = child.process().stdout.take();
            let replies = receive(output.ok_or(io::ErrorKind::BrokenPipe)?)?;
            Ok(Self { child, replies })
        };
        start().map_err(|error: io::Error| {
            Failure::Usage(format!(
                "can't start a process to watch the program: {error}"
            ))
        })
    }

    /// Starts a run, whose response [`poll`](Self::poll) will give.
    pub fn begin(&self, request: &Request) {
        if let Some(input) = &mut self.child.process().stdin {
            // This fails only if the watcher has ended, which `poll` reports.
            let _ = send(request, input);
        }
    }

    /// The response of the run, once it has ended.
    pub fn poll(&self) -> Option<Result<Response>> {
        let reply = match self.replies.try_recv() {
            Ok(reply) => reply,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => {
                Err("the process that watches the program was killed".into())
            }
        };
        Some(reply.map_err(Failure::Usage))
    }
}

/// The watcher's own main loop.
pub fn serve() -> Result {
    // `killall marble` signals this process too, but it has to stay and clean up after the run.
    stop::defer(None);
    let requests = receive::<Request>(io::stdin()).map_err(Failure::Output)?;
    for request in &requests {
        // No request comes during a run, so only the end of the input cuts a pause short.
        let pause = |time| match requests.recv_timeout(time) {
            Err(mpsc::RecvTimeoutError::Timeout) => Ok(()),
            _ => Err(io::ErrorKind::Interrupted.into()),
        };
        let reply: Reply = run::run(&request, pause).map_err(|error| {
            let hint = hint::cant_start(&request.name, &error);
            let hint = hint.map_or_else(String::new, |hint| format!("; {hint}"));
            format!("can't run {}: {error}{hint}", request.name.display())
        });
        send(&reply, &mut io::stdout()).map_err(Failure::Output)?;
    }
    Ok(())
}

fn send(message: &impl Serialize, pipe: &mut impl Write) -> io::Result<()> {
    pipe.write_all(&serde_json::to_vec(message)?)?;
    pipe.flush()
}

/// Reads messages on a thread of its own. It unparks the caller after each, and at their end.
fn receive<T>(pipe: impl Read + Send + 'static) -> io::Result<Receiver<T>>
where
    T: DeserializeOwned + Send + 'static,
{
    let (sender, receiver) = mpsc::channel();
    let caller = thread::current();
    thread::Builder::new().spawn(move || {
        let messages = serde_json::Deserializer::from_reader(BufReader::new(pipe)).into_iter();
        for message in messages.map_while(Result::ok) {
            let _ = sender.send(message);
            caller.unpark();
        }
        drop(sender);
        caller.unpark();
    })?;
    Ok(receiver)
}
