package com.example;

import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;

public class Shop {
    static int quantity(String text) {
        return Integer.parseInt(text);
    }

    static void load(String text) throws Exception {
        try (AutoCloseable file = () -> { throw new java.io.IOException("cannot close"); }) {
            List.of(text).forEach(row -> quantity(row));
        } catch (NumberFormatException cause) {
            throw new IllegalStateException("bad order:\nsee row 1", cause);
        }
    }

    public static void main(String[] arguments) throws Exception {
        try {
            quantity("two");
        } catch (RuntimeException error) {
            Logger.getGlobal().log(Level.SEVERE, "request failed", error);
        }
        load("three");
    }
}
