//! What the table says that the registry does not.

/// Structs that have a call of their own, with the constant that gives each one's position.
pub const OF_THE_DEVICE: &[(&str, &str)] =
    &[("VkPhysicalDeviceProperties", "PROPERTIES"), ("VkPhysicalDeviceFeatures", "FEATURES")];

/// The same for structs of which a call gives several.
pub const ELEMENTS: &[(&str, &str)] = &[
    ("VkMemoryHeap", "MEMORY_HEAP"),
    ("VkMemoryType", "MEMORY_TYPE"),
    ("VkCooperativeMatrixPropertiesKHR", "COOPERATIVE_MATRIX"),
    ("VkMultisamplePropertiesEXT", "MULTISAMPLE"),
    ("VkPhysicalDeviceFragmentShadingRateKHR", "SHADING_RATE"),
    ("VkPhysicalDeviceLayeredApiPropertiesKHR", "LAYERED_API"),
    ("VkPhysicalDeviceToolProperties", "TOOL"),
];
pub const QUEUE_FAMILY: (&str, &str) = ("VkQueueFamilyProperties", "QUEUE_FAMILY");

/// Enumerations that a call gives outside any struct.
pub const ENUMERATIONS: &[&str] = &["VkTimeDomainKHR"];

/// The name under which a member that means the same as another struct's is reported.
pub fn shared_name(structure: &str, member: &str) -> Option<&'static str> {
    match (structure.strip_prefix("VkPhysicalDevice")?, member) {
        ("SubgroupProperties", "supportedStages") => Some("subgroupSupportedStages"),
        ("SubgroupProperties", "supportedOperations") => Some("subgroupSupportedOperations"),
        ("SubgroupProperties", "quadOperationsInAllStages") => {
            Some("subgroupQuadOperationsInAllStages")
        }
        ("VertexAttributeDivisorPropertiesEXT", "maxVertexAttribDivisor") => {
            Some("maxVertexAttribDivisor")
        }
        _ => None,
    }
}

/// Tags tell which of two structs is older, except where an extension's number was reserved for years.
pub fn is_newer_than_its_tag(structure: &str) -> bool {
    structure.starts_with("VkPhysicalDeviceDescriptorHeap")
}

/// Whether a plain number counts bytes, so that a condition can say `48KiB`.
pub fn is_in_bytes(member: &str) -> bool {
    ["MemorySize", "BufferRange", "PushConstantsSize"].iter().any(|end| member.ends_with(end))
}

/// What an abridged report keeps: all that the summary is made from, and what renderers ask first.
const LEADING: &str = "
    apiVersion driverVersion vendorID deviceID deviceType deviceName deviceUUID deviceLUID
    deviceLUIDValid driverID driverName driverInfo conformanceVersion
    pciDomain pciBus pciDevice pciFunction
    computeCapabilityMajor computeCapabilityMinor shaderSMCount activeComputeUnitCount
    maxMemoryAllocationSize maxBufferSize maxStorageBufferRange maxPushConstantsSize
    maxImageDimension2D maxImageDimension3D maxComputeSharedMemorySize
    maxComputeWorkGroupInvocations maxComputeWorkGroupSize subgroupSize
    shaderFloat64 shaderFloat16 shaderInt64 bufferDeviceAddress
    descriptorIndexing dynamicRendering timelineSemaphore meshShader cooperativeMatrix
    accelerationStructure rayQuery rayTracingPipeline
    size flags queueFlags queueCount";

/// The names of the row's `Tag`s.
pub fn tags(name: &str) -> Vec<&'static str> {
    let mut tags = Vec::new();
    match name {
        "driverVersion" => tags.push("Summarised"),
        "deviceLUID" => tags.push("Identifier(Id::Luid)"),
        // Redaction hides whatever has a UUID's shape, so none of them can be compared.
        _ if name.ends_with("UUID") => tags.push("Identifier(Id::Uuid)"),
        "pciDomain" | "pciBus" | "pciDevice" | "pciFunction" | "deviceNodeMask" => {
            tags.push("Place");
        }
        "primaryMajor" | "primaryMinor" | "renderMajor" | "renderMinor" => tags.push("Place"),
        _ => {}
    }
    if !LEADING.split_whitespace().any(|leading| leading == name) {
        tags.push("Detail");
    }
    tags
}
