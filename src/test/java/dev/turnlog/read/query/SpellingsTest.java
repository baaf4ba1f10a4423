package dev.turnlog.read.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.support.FolderPaths;
import dev.turnlog.support.Repositories;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SpellingsTest {
    @Test
    void aRepositoryIsOneWhicheverAddressItWasClonedBy() {
        assertThat(Stream.of(
                                "https://github.com/Acme/Shop.git",
                                "git@github.com:acme/shop",
                                "ssh://git@ssh.github.com:443/acme/shop.git/",
                                "github.com/acme/shop")
                        .map(Repositories::identity))
                .containsOnly("github.com/acme/shop");
        assertThat(Stream.of("git@ssh.dev.azure.com:v3/acme/web/shop", "https://acme@dev.azure.com/acme/web/_git/shop")
                        .map(Repositories::identity))
                .containsOnly("dev.azure.com/acme/web/shop");
        assertThat(Stream.of("shop", "acme/shop", "/srv/shop.git").map(Repositories::identity))
                .containsExactly("shop", "acme/shop", "/srv/shop");
    }

    @Test
    void onlyWindowsFoldersIgnoreCase() {
        assertThat(Stream.of("\\\\wsl$\\Ubuntu\\home", "//WSL.localhost/ubuntu/home/", "\\\\?\\UNC\\wsl$\\Ubuntu\\home")
                        .map(FolderPaths::identity))
                .containsOnly("\\\\wsl.localhost\\ubuntu\\home");
        assertThat(Stream.of("/mnt/c/Users", "/mnt/data/Users", "/home/Users", "c:/Users")
                        .map(FolderPaths::identity))
                .containsExactly("/mnt/c/users", "/mnt/data/Users", "/home/Users", "c:\\users");
    }
}
