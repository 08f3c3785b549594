// Package packages_test checks archives, packages and images that their own tools made, a real
// registry, Debian's real packages, and what only a whole process shows.
//
// Each must get the answer of its unpacked tree. The tools are zip, GNU tar, bsdtar, 7-Zip, cpio, makeself, dpkg-deb,
// rpmbuild, cph, umoci, skopeo, mksquashfs and Apptainer. The registry is Debian's docker-registry, with and without
// a password.
//
// The tests write some files themselves, from the formats' descriptions or their tools' source:
//
//   - Images in the layouts of Docker 25, Jib, Bazel, BuildKit and Ollama. TestEveryImageIsJudgedOrReported draws 150
//     sets of images in eight layouts. Each image must get its own verdict and a name that selects it, also beside a
//     damaged one.
//   - Inno Setup, DwarFS, rar and dmg files. rar's magic number is compared with file(1).
//   - AppImages, PyInstaller's programs and conda's installers. Real ones were read once.
package packages_test
