package org.sdops;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A run's outputs or gradients. A mistyped name is refused, where another map would give null. */
final class ResultMap extends AbstractMap<String, NDArray> {
    private final String kind;
    private final Map<String, NDArray> arrays = new LinkedHashMap<>();

    /** Takes over a native array for each name, from the place {@code first} on. */
    ResultMap(String kind, List<String> names, long[] addresses, int first) {
        this.kind = kind;
        for (int i = 0; i < names.size(); i++) {
            NDArray twin = arrays.put(names.get(i), new NDArray(addresses[first + i], null));
            if (twin != null) {
                twin.close();
            }
        }
    }

    @Override
    public NDArray get(Object name) {
        NDArray array = arrays.get(name);
        if (array == null) {
            throw new SdopsException("there is no " + kind + " '" + name + "': the graph was prepared for " + keySet());
        }
        return array;
    }

    @Override
    public NDArray getOrDefault(Object name, NDArray otherwise) {
        return arrays.getOrDefault(name, otherwise);
    }

    @Override
    public boolean containsKey(Object name) {
        return arrays.containsKey(name);
    }

    @Override
    public Set<Entry<String, NDArray>> entrySet() {
        return Collections.unmodifiableMap(arrays).entrySet();
    }
}
