//! The time that a driver itself needs: `floor cuda` or `floor opencl`.
//!
//! A child makes the driver's first call and says so. The parent then exits, without waiting for
//! the child's teardown, as rendercaps does.

use std::error::Error;
use std::io::Read;
use std::process::{Command, Stdio};
use std::ptr::null_mut;

use libloading::Library;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [driver, role @ ..] = &arguments[..] else { return Err("usage: floor cuda|opencl".into()) };
    if role.is_empty() {
        let child = Command::new(std::env::current_exe()?)
            .args([driver, "child"])
            .stdout(Stdio::piped())
            .spawn()?;
        return Ok(child.stdout.ok_or("no pipe")?.read_exact(&mut [0])?);
    }
    // SAFETY: the signatures are those of cuda.h and cl.h, and the process ends with the library loaded.
    let status = unsafe {
        let library = Box::leak(Box::new(Library::new(if driver == "cuda" {
            "libcuda.so.1"
        } else {
            "libOpenCL.so.1"
        })?));
        match driver.as_str() {
            "cuda" => library.get::<extern "C" fn(u32) -> i32>("cuInit")?(0),
            _ => library
                .get::<extern "C" fn(u32, *mut usize, *mut u32) -> i32>("clGetPlatformIDs")?(
                0,
                null_mut(),
                &mut 0,
            ),
        }
    };
    println!("{status}");
    Ok(())
}
