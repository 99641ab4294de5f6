package org.sdops.spark;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import org.apache.spark.serializer.KryoRegistrator;
import org.sdops.Graph;
import org.sdops.NDArray;

/** Lets Kryo serialise arrays and graphs. Name it in {@code spark.kryo.registrator}. */
public final class SdopsKryoRegistrator implements KryoRegistrator {
    @Override
    public void registerClasses(Kryo kryo) {
        // Their serial forms are one block of bytes each, so Java's serialiser adds next to nothing.
        // Stored data counts on there being three, since Kryo numbers a program's own classes after them.
        for (Class<?> type : new Class<?>[] {NDArray.class, Graph.class, Layout.class}) {
            kryo.register(type, new JavaSerializer());
        }
    }
}
