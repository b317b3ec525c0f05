package io.klaimflow.system.harness;

import io.klaimflow.storm.StormEngine;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/** JUnit closes what is in a context's store when that context ends. */
final class WorkspaceExtension extends TypeBasedParameterResolver<Workspace> {
    private static final Namespace NAMESPACE = Namespace.create(WorkspaceExtension.class);

    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public Workspace resolveParameter(ParameterContext parameter, ExtensionContext test) {
        Runnable keepStorm = () ->
                test.getRoot().getStore(NAMESPACE).getOrComputeIfAbsent("storm", key -> StormEngine.keepCluster());
        return test.getStore(NAMESPACE)
                .getOrComputeIfAbsent(Workspace.class, key -> new Workspace(keepStorm), Workspace.class);
    }
}
