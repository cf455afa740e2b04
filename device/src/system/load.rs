//! How busy the processor and the GPUs are, as far as the operating system tells.

use rendercaps_model::PciAddress;

/// How busy an AMD GPU is, from 0 to 1. Reading this wakes a sleeping GPU.
pub(crate) fn of_gpu(address: PciAddress) -> Option<f64> {
    cfg_select! {
        target_os = "linux" => {
            let file = super::root().join(format!("sys/bus/pci/devices/{address}/gpu_busy_percent"));
            let percent: f64 = std::fs::read_to_string(file).ok()?.trim().parse().ok()?;
            Some(percent / 100.0)
        }
        _ => {
            let _ = address;
            None
        }
    }
}

/// Watches the processors that this process may use for a moment. Gives how busy they were, from 0 to 1.
#[cfg(target_os = "linux")]
pub(crate) fn of_cpu() -> Option<f64> {
    let before = Ticks::read()?;
    // The kernel counts in hundredths of a second.
    std::thread::sleep(std::time::Duration::from_millis(60));
    let after = Ticks::read()?;
    let (busy, idle) = (after.busy - before.busy, after.idle - before.idle);
    (busy + idle > 0.0).then(|| busy / (busy + idle))
}

/// Watches the processors for a moment. Gives how busy they were, from 0 to 1.
#[cfg(not(target_os = "linux"))]
pub(crate) fn of_cpu() -> Option<f64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_cpu_usage();
    std::thread::sleep(sysinfo::MINIMUM_CPU_UPDATE_INTERVAL);
    system.refresh_cpu_usage();
    Some(f64::from(system.global_cpu_usage()) / 100.0)
}

#[cfg(target_os = "linux")]
#[derive(Default)]
struct Ticks {
    busy: f64,
    idle: f64,
}

#[cfg(target_os = "linux")]
impl Ticks {
    /// Only of our own processors, since a scheduler gives the others to other jobs.
    fn read() -> Option<Self> {
        let ours = nix::sched::sched_getaffinity(nix::unistd::Pid::from_raw(0)).ok()?;
        let mut ticks = Self::default();
        for line in std::fs::read_to_string(super::root().join("proc/stat")).ok()?.lines() {
            let mut words = line.split_whitespace();
            let processor = words.next().and_then(|label| label.strip_prefix("cpu")?.parse().ok());
            if !processor.is_some_and(|processor| ours.is_set(processor) == Ok(true)) {
                continue;
            }
            let counts: Vec<f64> = words.map_while(|word| word.parse().ok()).collect();
            if let [user, nice, system, idle, io_wait, irq, soft_irq, stolen, ..] = counts[..] {
                ticks.busy += user + nice + system + irq + soft_irq + stolen;
                ticks.idle += idle + io_wait;
            }
        }
        Some(ticks)
    }
}
