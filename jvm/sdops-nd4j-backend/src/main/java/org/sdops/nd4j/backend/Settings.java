package org.sdops.nd4j.backend;

import org.nd4j.linalg.factory.Environment;
import org.sdops.Sdops;

/** ND4J's Environment. The limits on threads and on the CPU's memory hold; the other settings are only kept. */
final class Settings implements Environment {
    private volatile int maxThreads = Runtime.getRuntime().availableProcessors();
    private volatile int maxMasterThreads = maxThreads;
    private volatile int tadThreshold = 1;
    private volatile int elementwiseThreshold = 1024;
    private volatile boolean verbose;
    private volatile boolean debug;
    private volatile boolean profiling;
    private volatile boolean detectsLeaks;
    private volatile boolean allowsHelpers = true;

    @Override
    public int maxThreads() {
        return maxThreads;
    }

    @Override
    public void setMaxThreads(int value) {
        maxThreads = value;
    }

    @Override
    public int maxMasterThreads() {
        return maxMasterThreads;
    }

    @Override
    public void setMaxMasterThreads(int value) {
        maxMasterThreads = value;
    }

    // The CPU is the one device, and its memory the one group. ND4J's number for no limit is -1, and sdops's is 0.

    @Override
    public long getDeviceLimit(int device) {
        long limit = Sdops.memoryLimit();
        return limit == 0 ? -1 : limit;
    }

    @Override
    public void setDeviceLimit(int device, long bytes) {
        Sdops.setMemoryLimit(Math.max(bytes, 0));
    }

    @Override
    public long getDeviceCouner(int device) {
        return Sdops.memoryInUse();
    }

    @Override
    public long getGroupLimit(int group) {
        return group == 0 ? getDeviceLimit(0) : -1;
    }

    @Override
    public void setGroupLimit(int group, long bytes) {
        if (group == 0) {
            setDeviceLimit(0, bytes);
        }
    }

    @Override
    public void setMaxPrimaryMemory(long bytes) {
        setDeviceLimit(0, bytes);
    }

    @Override
    public void setMaxSpecialMemory(long bytes) {}

    @Override
    public void setMaxDeviceMemory(long bytes) {}

    @Override
    public boolean isCPU() {
        return true;
    }

    @Override
    public int tadThreshold() {
        return tadThreshold;
    }

    @Override
    public void setTadThreshold(int value) {
        tadThreshold = value;
    }

    @Override
    public int elementwiseThreshold() {
        return elementwiseThreshold;
    }

    @Override
    public void setElementwiseThreshold(int value) {
        elementwiseThreshold = value;
    }

    @Override
    public boolean isVerbose() {
        return verbose;
    }

    @Override
    public void setVerbose(boolean value) {
        verbose = value;
    }

    @Override
    public boolean isDebug() {
        return debug;
    }

    @Override
    public void setDebug(boolean value) {
        debug = value;
    }

    @Override
    public boolean isDebugAndVerbose() {
        return debug && verbose;
    }

    @Override
    public boolean isProfiling() {
        return profiling;
    }

    @Override
    public void setProfiling(boolean value) {
        profiling = value;
    }

    @Override
    public boolean isDetectingLeaks() {
        return detectsLeaks;
    }

    @Override
    public void setLeaksDetector(boolean value) {
        detectsLeaks = value;
    }

    @Override
    public boolean helpersAllowed() {
        return allowsHelpers;
    }

    @Override
    public void allowHelpers(boolean value) {
        allowsHelpers = value;
    }

    @Override
    public int blasMajorVersion() {
        return 0;
    }

    @Override
    public int blasMinorVersion() {
        return 0;
    }

    @Override
    public int blasPatchVersion() {
        return 0;
    }
}
