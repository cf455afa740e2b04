//! The operating system calls that workers need.

pub(super) use platform::*;

fn flush_c_streams() {
    // SAFETY: a null stream asks `fflush` to flush every open stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}

#[cfg(unix)]
mod platform {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsFd;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Child, Command, ExitStatus};

    use nix::sys::resource::{Resource, setrlimit};
    use nix::sys::signal::{SigSet, Signal, killpg};
    use nix::unistd::{Pid, dup2_stderr, dup2_stdin, dup2_stdout};

    /// Gives the worker a process group, so that whatever a driver starts can be ended with it.
    pub fn detach(command: &mut Command) {
        command.process_group(0);
    }

    /// Undoes what the host ignores or blocks, which a new program inherits. With SIGCHLD ignored,
    /// for one, a driver cannot wait for the linker that it starts.
    pub fn reset_signals() -> io::Result<()> {
        /// Above the last real-time signal of Linux. A number that is no signal is refused.
        const LIMIT: libc::c_int = 129;
        extern "C" fn do_nothing(_: libc::c_int) {}

        for signal in 1..LIMIT {
            // SAFETY: all zeros is a valid `sigaction`, and the default action runs no code of ours.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &mut action);
                if action.sa_sigaction == libc::SIG_IGN {
                    libc::signal(signal, libc::SIG_DFL);
                }
            }
        }
        // A worker must outlive a closed pipe to end what its drivers started. Unlike an ignored
        // signal, a handler does not pass on to the programs that they run.
        // SAFETY: the handler does nothing.
        unsafe { libc::signal(libc::SIGPIPE, do_nothing as *const () as libc::sighandler_t) };
        Ok(SigSet::empty().thread_set_mask()?)
    }

    pub fn kill(worker: &mut Child) {
        let _ = killpg(Pid::from_raw(worker.id() as i32), Signal::SIGKILL);
    }

    pub fn describe_death(status: ExitStatus) -> String {
        match (status.signal().map(Signal::try_from), status.code()) {
            (Some(Ok(signal)), _) => format!("crashed with {signal}"),
            (_, Some(code)) => format!("exited with status {code}"),
            _ => "crashed".to_owned(),
        }
    }

    /// Moves the lifeline and the channel out of the drivers' reach.
    pub fn take_standard_streams() -> io::Result<(File, File)> {
        let lifeline = io::stdin().as_fd().try_clone_to_owned()?;
        let channel = io::stdout().as_fd().try_clone_to_owned()?;
        dup2_stdin(File::open("/dev/null")?)?;
        dup2_stdout(io::stderr())?;
        // A crash is an expected outcome here, and a driver's core file can run to gigabytes.
        setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
        #[cfg(target_os = "linux")]
        {
            unsafe extern "C" {
                static stdout: *mut libc::FILE;
            }
            // SAFETY: `stdout` is the C library's own stream, and unbuffered mode needs no buffer.
            // It keeps a driver's last words from being lost in a crash.
            unsafe { libc::setvbuf(stdout, std::ptr::null_mut(), libc::_IONBF, 0) };
        }
        Ok((lifeline.into(), channel.into()))
    }

    /// Lets the host see the end of the drivers' output without waiting for this process to die.
    pub fn close_driver_output() -> io::Result<()> {
        super::flush_c_streams();
        let null = File::options().write(true).open("/dev/null")?;
        dup2_stdout(&null)?;
        Ok(dup2_stderr(&null)?)
    }

    /// Ends the process without running the drivers' exit handlers, which are slow or crash.
    pub fn leave(status: i32) -> ! {
        // SAFETY: `_exit` has no preconditions.
        unsafe { libc::_exit(status) }
    }

    pub fn leave_with_descendants() -> ! {
        let _ = killpg(Pid::this(), Signal::SIGKILL);
        leave(1)
    }
}

#[cfg(windows)]
mod platform {
    use std::fs::File;
    use std::io;
    use std::os::windows::io::{AsHandle, IntoRawHandle};
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command, ExitStatus};

    use windows_sys::Win32::System::Console::{
        STD_ERROR_HANDLE, STD_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
    };
    use windows_sys::Win32::System::Diagnostics::Debug::{
        SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
    };
    use windows_sys::Win32::System::Threading::{
        CREATE_NO_WINDOW, GetCurrentProcess, TerminateProcess,
    };

    pub fn detach(command: &mut Command) {
        command.creation_flags(CREATE_NO_WINDOW);
    }

    pub fn kill(worker: &mut Child) {
        let _ = worker.kill();
    }

    pub fn describe_death(status: ExitStatus) -> String {
        match status.code().unwrap_or_default() {
            exception @ ..0 => format!("crashed with exception {exception:#x}"),
            code => format!("exited with status {code}"),
        }
    }

    /// Points a standard stream at `file`, both for the C runtime and for Win32.
    fn redirect(descriptor: i32, stream: STD_HANDLE, file: File) -> io::Result<()> {
        // SAFETY: the C runtime takes over the file's handle, and gives `descriptor` a duplicate of
        // its own. That duplicate, which stays open until it is replaced, is what Win32 gets.
        let redirected = unsafe {
            let opened = libc::open_osfhandle(file.into_raw_handle() as isize, 0);
            opened >= 0
                && libc::dup2(opened, descriptor) == 0
                && libc::close(opened) == 0
                && SetStdHandle(stream, libc::get_osfhandle(descriptor) as _) != 0
        };
        if redirected { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    /// Moves the lifeline and the channel out of the drivers' reach.
    pub fn take_standard_streams() -> io::Result<(File, File)> {
        let lifeline = io::stdin().as_handle().try_clone_to_owned()?;
        let channel = io::stdout().as_handle().try_clone_to_owned()?;
        redirect(0, STD_INPUT_HANDLE, File::open("NUL")?)?;
        redirect(1, STD_OUTPUT_HANDLE, io::stderr().as_handle().try_clone_to_owned()?.into())?;
        // SAFETY: no preconditions. Without it a crash waits for someone to close a dialog.
        unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
        Ok((lifeline.into(), channel.into()))
    }

    /// Lets the host see the end of the drivers' output without waiting for this process to die.
    pub fn close_driver_output() -> io::Result<()> {
        super::flush_c_streams();
        let null = || File::options().write(true).open("NUL");
        redirect(1, STD_OUTPUT_HANDLE, null()?)?;
        redirect(2, STD_ERROR_HANDLE, null()?)
    }

    /// Ends the process without detaching the drivers' DLLs, which is slow or crashes.
    pub fn leave(status: i32) -> ! {
        // SAFETY: the handle of the current process is always valid.
        unsafe { TerminateProcess(GetCurrentProcess(), status as u32) };
        std::process::abort()
    }

    pub fn leave_with_descendants() -> ! {
        leave(1)
    }
}
