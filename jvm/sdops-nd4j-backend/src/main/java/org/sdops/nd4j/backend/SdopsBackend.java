package org.sdops.nd4j.backend;

import org.nd4j.common.io.ClassPathResource;
import org.nd4j.common.io.Resource;
import org.nd4j.linalg.cpu.nativecpu.NDArray;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.linalg.factory.Nd4jBackend;
import org.sdops.Sdops;

/** The back end that ND4J's service loader finds. It outranks ND4J's own for the CPU, but not the one for a GPU. */
public final class SdopsBackend extends Nd4jBackend {
    private static final Environment ENVIRONMENT = new Settings();

    @Override
    public int getPriority() {
        return BACKEND_PRIORITY_CPU + 1;
    }

    /** Native code that cannot load is reported at the first call, with the loader's reason. */
    @Override
    public boolean isAvailable() {
        return true;
    }

    @Override
    public boolean canRun() {
        return true;
    }

    @Override
    public boolean allowsOrder() {
        return false;
    }

    @Override
    public Resource getConfigurationResource() {
        return new ClassPathResource("org/sdops/nd4j/backend/backend.properties", SdopsBackend.class.getClassLoader());
    }

    @Override
    public Class<NDArray> getNDArrayClass() {
        return NDArray.class;
    }

    @Override
    public Environment getEnvironment() {
        return ENVIRONMENT;
    }

    @Override
    public String buildInfo() {
        return "sdops, with " + Sdops.threads() + " threads for a call";
    }

    /** ND4J has logged the back end's name. */
    @Override
    public void logBackendInit() {}
}
