// Package slim shrinks software to the GPUs that it has to run on.
//
// GPU software holds its kernels once for each target. [Run] removes the code that the given machines would never
// load: it rewrites libraries, programs and offload bundles, and deletes other GPUs' side files.
// The code that stays is unchanged, and the stock runtime loads it.
//
// Before anything is written, the software is judged as it would be afterwards.
// If a verdict on a kept GPU would get worse, nothing is changed.
//
// # What is kept
//
// [KeepReason] lists the reasons for which code stays. An override's target stays if the override is set or
// recommended, or if the build runs only with it. Each discrete GPU is also judged as if it were alone. An iGPU that
// the recommendation hides is not, so name it to keep its override's code. A generic target or SPIR-V stays in the
// bundles where a GPU would select it or has nothing else. For a processor that gfxkit does not know, that is every
// generic target.
//
// A run is also refused if no GPU code would be left, or if an earlier run removed the code of every kept GPU.
//
// # Side files
//
// A GPU's files in one set of side files are deleted together or not at all, also in a kernel directory that the
// software does not use. A file outside such a set is never deleted. These stay too:
//
//   - Files with no processor in their name or directory, and those for a processor that gfxkit does not know.
//   - Files that a library reads on other GPUs: MIOpen's gfx908.tn.model, and aiter's tables.
//   - A family's directory if a kept GPU can belong to the family, and its kpack archive if that holds a kept GPU's
//     code or cannot be read.
//   - Among files that are named after GPUs: programs, Python extensions, libraries that a binary links, files that
//     also hold a kept GPU's code, and a set with only one GPU, unless it is a known library's.
//   - The files that a remaining link or a copied Tensile index leads to. A link that is named after a removed GPU is
//     deleted, and its target is not.
//
// # Writing in place
//
//   - Hard links inside the path share the new file. On Windows, and across mounts, each name gets its own.
//   - A read-only file or directory of the user's is changed, and stays read-only. A kill can leave the path itself
//     writable.
//   - An immutable file, and a directory that cannot be listed or written or is mounted twice, is an error before any
//     change.
//   - Deletions come first, and then the smallest file, so that each makes room for the next on a full disk.
//   - A file keeps its time. If it also keeps its size, the time moves on by 2 s, so that rsync sees the change.
//   - A RECORD file outside the path stays stale until its own directory is slimmed.
//
// To restore a package, apt has to find it in a repository, and it exits with 0 if it does not.
//
// # Writing a copy
//
// A copy keeps what "cp -a" does. A directory becomes the output, which must be absent or empty. The copy is renamed
// into place when it is complete, and is not synced. A mount point or the current directory is filled instead, so
// after a kill, run again. Symbolic links keep their text, and a warning names those that then lead back into the
// input or to nothing.
//
// A wheel needs temporary space for its new libraries and up to 8 old ones, unpacked. A dry run uses only the
// system's temporary directory. A wheel that is corrupt, has no RECORD, or uses LZMA is an error.
package slim
