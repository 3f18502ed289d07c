package advisorylock.scenario;

import advisorylock.harness.Engine;
import advisorylock.harness.Launchers;
import advisorylock.harness.OnServers;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsProvider;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** Like {@link OnServers}, but side by side with the class's other scenarios, which mostly wait for locks to age. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "on {0}")
@ArgumentsSource(Scenario.Provider.class)
@Execution(ExecutionMode.CONCURRENT)
@interface Scenario {
    Engine[] value() default {};

    final class Provider implements ArgumentsProvider {
        @Override
        public Stream<Arguments> provideArguments(ParameterDeclarations parameters, ExtensionContext context) {
            Scenario scenario = context.getRequiredTestMethod().getAnnotation(Scenario.class);
            return Launchers.of(scenario.value()).stream().map(Arguments::of);
        }
    }
}
