podberth_layer(certs)
target_link_libraries(podberth_certs PUBLIC OpenSSL::SSL OpenSSL::Crypto)
