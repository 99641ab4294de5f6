#!/usr/bin/env bash
# Runs the built tests of products, convolutions and sequences on an emulated CPU with AVX-512, for a machine without it.
# Usage: avx512_test.sh [MODEL [FILTER]]. Of Bochs's models, tigerlake has VNNI and corei7_skylake_x lacks it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
model=${1:-tigerlake}
filter=${2:-'Integer*:Attention.*:Recurrent*:Quantized*:Sixteen*:BFloat*:*SingleRow*:Spelt*:*ShapedOp.*/conv*:*ShapedOp.*/matmul*'}

tools/install-packages.sh bochs bochsbios vgabios bochs-term isolinux syslinux-common xorriso busybox-static cpio
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{root/{bin,proc,tmp},iso/isolinux}

# Bochs emulates a whole machine, so the tests boot with Debian's kernel.
cp /bin/busybox blasbuild/cpu/tests_cpu/sdops_{,graph_}tests "$work/root/bin"
ldd blasbuild/cpu/tests_cpu/sdops_{,graph_}tests | grep -o '\s/\S*' | sort -u | xargs cp -L --parents -t "$work/root"
cd "$work"
cat >root/init <<EOF
#!/bin/busybox sh
/bin/busybox mount -t proc proc /proc
export SD_TEST_BEST_ONLY=1 GTEST_COLOR=no GTEST_FILTER='$filter'
/bin/busybox grep -q avx512 /proc/cpuinfo && /bin/sdops_tests && /bin/sdops_graph_tests && echo All passed
/bin/busybox sleep 2  # The serial line is slow.
/bin/busybox poweroff -f
EOF
chmod +x root/init
(cd root && find . | cpio --quiet -o -H newc) >iso/initrd
apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ { print $2 }')"
dpkg-deb --fsys-tarfile linux-image*.deb | tar x -O --wildcards './boot/vmlinuz*' >iso/vmlinuz
cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 iso/isolinux
echo "default /vmlinuz initrd=/initrd console=ttyS0 quiet mitigations=off noxsaves clearcpuid=xsavec,pku,fsrm" >iso/isolinux/isolinux.cfg
xorriso -as mkisofs -quiet -o boot.iso -b isolinux/isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table iso

cat >bochsrc <<EOF
megs: 1024
cpu: model=$model, ips=200000000
vgaromimage: file=/usr/share/vgabios/vgabios.bin
ata0-master: type=cdrom, path=boot.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console
display_library: term
sound: driver=dummy
speaker: enabled=0
EOF
# Debian's Bochs wants a terminal, starts in its debugger, and reports a power-off as a failure.
echo continue >commands
TERM=xterm script -qc "bochs -q -f bochsrc -rc commands" /dev/null >/dev/null </dev/null || true
cat console
grep -q "All passed" console
